weft_library(weft_async
  context.cpp
  growing_executor.cpp
  runtime.cpp
  signal.cpp
  tbb_executor.cpp
)
target_link_libraries(weft_async PUBLIC Threads::Threads PRIVATE TBB::tbb)
