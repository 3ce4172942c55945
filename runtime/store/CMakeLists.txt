mloadc_component(runtime_store mloadc_runtime
  embedded/amp_map.cpp embedded/block.cpp embedded/block_composer.cpp embedded/checksum.cpp embedded/column_codec.cpp
  embedded/contents.cpp embedded/dictionary.cpp embedded/embedded_store.cpp embedded/entry_reader.cpp
  embedded/entry_walk.cpp embedded/footprint.cpp embedded/journal.cpp embedded/key_sorter.cpp embedded/lock_set.cpp embedded/mirror.cpp
  embedded/packed_ints.cpp embedded/part_reader.cpp embedded/part_writer.cpp embedded/range_merger.cpp
  embedded/secondary_index.cpp embedded/segment_file.cpp embedded/segment_vfs.cpp embedded/shape.cpp
  embedded/store_folder.cpp embedded/table_change.cpp embedded/table_definition.cpp embedded/table_range_writer.cpp
  embedded/table_reader.cpp embedded/upkeep.cpp embedded/vfs_file.cpp embedded/work_file.cpp open_store.cpp store.cpp
  embedded/maintenance.cpp embedded/table_check.cpp temporary_file.cpp)
