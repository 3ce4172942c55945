mloadc_component(runtime_input mloadc_runtime
  byte_source.cpp choose_framing.cpp client_text.cpp decompression.cpp framing.cpp inmod.cpp input_shape.cpp
  item_splitter.cpp likely_cause.cpp line_scanner.cpp range_probe.cpp record_assembler.cpp record_chunk.cpp
  record_reader.cpp record_stream.cpp)
