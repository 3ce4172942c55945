// Expressions over constants, written so that a test is one line: what is computed, and what `export` would show.
#pragma once

#include "runtime/support/errors.h"
#include "runtime/values/display.h"
#include "runtime/values/operation.h"

#include <gtest/gtest.h>

#include <source_location>
#include <string>
#include <vector>

namespace mloadc::calculator {

inline const Type byteInt = Type::of(TypeKind::ByteInt);
inline const Type smallInt = Type::of(TypeKind::SmallInt);
inline const Type integer = Type::of(TypeKind::Integer);
inline const Type bigInt = Type::of(TypeKind::BigInt);
inline const Type real = Type::of(TypeKind::Float);
inline const Type date = Type::of(TypeKind::Date);

inline Type decimal(unsigned precision, unsigned scale) { return Type::decimal(precision, scale); }
inline Type fixed(uint32_t length) { return Type::text(TypeKind::Char, length); }
inline Type varying(uint32_t length) { return Type::text(TypeKind::VarChar, length); }
inline Type unicode(uint32_t length) { return Type::text(TypeKind::VarChar, length, Repertoire::Unicode); }
inline Type clock(uint8_t scale, bool zone = false) {
  return {.kind = TypeKind::Time, .scale = scale, .withZone = zone};
}
inline Type timestamp(uint8_t scale, bool zone = false) {
  return {.kind = TypeKind::Timestamp, .scale = scale, .withZone = zone};
}
inline Type interval(IntervalField first, IntervalField last, uint8_t precision = 2, uint8_t scale = 0) {
  return {.kind = TypeKind::Interval, .precision = precision, .scale = scale, .firstField = first, .lastField = last};
}
inline Type period(Type element) {
  element.element = element.kind;
  element.kind = TypeKind::Period;
  return element;
}
inline Type formatted(Type type, std::string format) {
  type.format = std::move(format);
  return type;
}

inline DataRules client(std::string_view charset) { return {.charset = *findCharset(charset)}; }

/// A value, or the error that stopped its computation.
struct Term {
  Term(Constant constant) : constant(std::move(constant)) {}
  Term(ErrorCode error) : error(error) {}
  Term(const char *text) : Term(textLiteral(text, client("UTF8"))) {}
  Term(const std::string &text) : Term(textLiteral(text, client("UTF8"))) {}
  Term(int number) : Term(*numberLiteral(std::to_string(number))) {}

  /// `?` for NULL, and `!` before the number of an error.
  std::string shown() const {
    if (error != ErrorCode::None)
      return "!" + std::to_string(static_cast<int>(error));
    return constant.null ? "?" : displayed(constant.type, constant.value());
  }
  std::string type() const { return toSql(constant.type); }

  Constant constant;
  ErrorCode error = ErrorCode::None;
};

inline Term number(std::string_view spelling) { return *numberLiteral(spelling); }
inline Term null(const Type &type = integer) { return Constant{.type = type, .null = true}; }
inline Term bytes(std::string_view hex) {
  std::string text;
  for (size_t at = 0; at < hex.size(); at += 2)
    text += static_cast<char>(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16));
  return Constant{.type = Type::text(TypeKind::VarByte, text.size()), .text = text};
}

template <typename Resolve> Term compute(const std::vector<Term> &operands, const DataRules &rules, Resolve resolve) {
  std::vector<Constant> constants;
  std::vector<Type> types;
  for (const Term &operand : operands) {
    if (operand.error != ErrorCode::None)
      return operand.error;
    constants.push_back(operand.constant);
    types.push_back(operand.constant.type);
  }
  try {
    return evaluate(resolve(types), constants, rules);
  } catch (const DatabaseError &error) {
    return error.code;
  }
}

inline Term convert(Opcode opcode, const Term &value, const Type &type, const DataRules &rules) {
  return compute({value}, rules, [&](auto &types) { return resolveConversion(opcode, types[0], type, rules); });
}
inline Term store(const Term &value, const Type &type, const DataRules &rules = {}) {
  return convert(Opcode::Assign, value, type, rules);
}
inline Term cast(const Term &value, const Type &type) { return convert(Opcode::Cast, value, type, {}); }
inline Term decode(std::string_view hex, const Type &type, const DataRules &rules = {}) {
  return convert(Opcode::DecodeField, bytes(hex), type, rules);
}
inline Term tagged(Term value, std::string format) {
  value.constant.type.format = std::move(format);
  return value;
}
inline Term operate(Opcode opcode, const std::vector<Term> &operands, const DataRules &rules = {}) {
  return compute(operands, rules, [&](auto &types) { return resolveOperator(opcode, types, rules); });
}
inline Term call(std::string_view name, const std::vector<Term> &operands) {
  return compute(operands, {}, [&](auto &types) { return resolveFunction(name, types, {}).value(); });
}

inline Term operator+(const Term &left, const Term &right) { return operate(Opcode::Add, {left, right}); }
inline Term operator-(const Term &left, const Term &right) { return operate(Opcode::Subtract, {left, right}); }
inline Term operator*(const Term &left, const Term &right) { return operate(Opcode::Multiply, {left, right}); }
inline Term operator/(const Term &left, const Term &right) { return operate(Opcode::Divide, {left, right}); }
inline Term operator%(const Term &left, const Term &right) { return operate(Opcode::Modulo, {left, right}); }

struct Case {
  Term found;
  std::string expected;
  std::source_location place = std::source_location::current();
};

inline void expectAll(const std::vector<Case> &cases) {
  for (const Case &entry : cases)
    if (entry.found.shown() != entry.expected)
      ADD_FAILURE_AT(entry.place.file_name(), static_cast<int>(entry.place.line()))
          << "expected `" << entry.expected << "`, found `" << entry.found.shown() << "`";
}

// `evaluate` reports the codes of SQL statements.
inline constexpr const char *overflow = "!2616";
inline constexpr const char *byZero = "!2618";
inline constexpr const char *badCharacter = "!2620";
inline constexpr const char *badArgument = "!2603";
inline constexpr const char *badDate = "!2665";
inline constexpr const char *badFormat = "!3530";
inline constexpr const char *mismatch = "!3800";
inline constexpr const char *badTimestamp = "!6760";

} // namespace mloadc::calculator
