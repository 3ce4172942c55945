mloadc_component(runtime_values mloadc_runtime
  characters.cpp charset.cpp compare.cpp constant.cpp display.cpp formats.cpp hash.cpp interval.cpp operation.cpp
  row.cpp rules.cpp type.cpp value.cpp
  fields/binary_forms.cpp fields/field_decoding.cpp fields/field_encoding.cpp
  formatting/date_format.cpp formatting/date_reading.cpp formatting/date_writing.cpp
  formatting/number_picture.cpp formatting/number_reader.cpp formatting/oracle_number.cpp formatting/text_form.cpp
  functions/date_functions.cpp functions/hash_functions.cpp functions/number_functions.cpp
  functions/oracle_functions.cpp functions/registry.cpp functions/search_functions.cpp
  functions/text_functions.cpp
  numbers/decimal_digits.cpp numbers/number_target.cpp
  operations/arithmetic.cpp operations/common_type.cpp operations/comparison.cpp operations/conversion.cpp
  operations/date_arithmetic.cpp operations/operands.cpp operations/text_operators.cpp operations/text_shape.cpp)
