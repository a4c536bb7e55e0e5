#include "fuzz/reply_fuzzer.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return weft::fuzz::fuzz_reply(weft::rdf::make_json_reader, data, size);
}
