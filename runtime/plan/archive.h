// Turns plain structures into CBOR or JSON with named members, and CBOR back into them.
//
// A structure takes part through one function, found beside its type, that serves both directions:
//
//   void members(Archive &archive, TableName &name) { archive("database", name.database)("name", name.name); }
//
// A member that is missing from the bytes keeps its default, and one that is unknown is passed over. Strings may
// hold any bytes. Only archive.cpp sees the JSON library, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace mloadc {

class Archive {
public:
  /// What a string is, to whoever rewrites strings as they are read.
  enum class TextKind : uint8_t { Value, ScriptText, Bytes };
  using TextFilter = std::function<void(std::string &, TextKind)>;
  using Visit = std::function<void(Archive &)>;

  static std::string writeCbor(const Visit &visit);
  /// Indented, with U+FFFD in place of bytes that are not UTF-8.
  static std::string writeJson(const Visit &visit);
  /// Damaged bytes are a JobError.
  static void readCbor(std::string_view bytes, const Visit &visit, const TextFilter &filter = {});

  bool reading() const { return context.reading; }

  template <typename T> Archive &operator()(std::string_view name, T &value) {
    if (std::optional<Archive> child = member(name))
      child->transfer(value);
    return *this;
  }
  Archive &operator()(std::string_view name, std::string &value, TextKind kind);
  /// For a member whose default is zero or empty, and which mostly has it: then it takes no room.
  template <typename T> Archive &sparse(std::string_view name, T &value) {
    return reading() || !(value == T{}) ? (*this)(name, value) : *this;
  }

  void transfer(bool &value);
  void transfer(int64_t &value);
  void transfer(uint64_t &value);
  void transfer(double &value);
  void transfer(std::string &value, TextKind kind = TextKind::Value);

  template <typename T> void transfer(T &value) {
    if constexpr (std::is_class_v<T>) {
      beginObject();
      members(*this, value);
    } else {
      auto wide = static_cast<int64_t>(value);
      transfer(wide);
      if (reading())
        value = static_cast<T>(wide);
    }
  }
  template <typename T> void transfer(std::optional<T> &value) {
    if (reading() && !isNull())
      value.emplace();
    if (value)
      transfer(*value);
  }
  template <typename T> void transfer(std::vector<T> &values) {
    const size_t count = beginArray(values.size());
    if (reading())
      values.resize(count);
    for (size_t index = 0; index < count; ++index)
      element(index).transfer(values[index]);
  }
  template <typename T> void transfer(std::map<std::string, T> &values) {
    beginObject();
    for (const std::string &name : memberNames())
      values[name];
    for (auto &[name, value] : values)
      (*this)(name, value);
  }

private:
  struct Context {
    bool reading = false;
    const TextFilter *filter = nullptr;
  };
  Archive(void *node, Context context) : node(node), context(context) {}

  std::optional<Archive> member(std::string_view name);
  std::vector<std::string> memberNames() const;
  Archive element(size_t index);
  void beginObject();
  size_t beginArray(size_t size);
  bool isNull() const;

  void *node;
  Context context;
};

// Writing changes nothing, but shares its functions with reading; hence the casts.

template <typename T> std::string toCbor(const T &value) {
  return Archive::writeCbor([&](Archive &archive) { archive.transfer(const_cast<T &>(value)); });
}

template <typename T> std::string toJson(const T &value) {
  return Archive::writeJson([&](Archive &archive) { archive.transfer(const_cast<T &>(value)); });
}

template <typename T> T fromCbor(std::string_view bytes, const Archive::TextFilter &filter = {}) {
  T value{};
  Archive::readCbor(bytes, [&](Archive &archive) { archive.transfer(value); }, filter);
  return value;
}

} // namespace mloadc
