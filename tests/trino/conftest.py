import os

# Trino takes a minute to start and gigabytes to run, so these tests belong to scripts/test-trino alone.
collect_ignore_glob = [] if "WEFT_TRINO" in os.environ else ["*"]
