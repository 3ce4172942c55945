#include "runtime/input/file_set.h"

#include "runtime/input/source/byte_source.h"
#include "runtime/plan/member_list.h"
#include "runtime/support/errors.h"
#include "runtime/support/marks.h"
#include "runtime/support/small_file.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace mloadc {
namespace {

namespace fs = std::filesystem;

constexpr size_t maxFileListBytes = size_t{16} << 20;

struct FileProgress {
  std::string path;
  uint64_t records = 0;
  uint64_t bytes = 0;
  uint64_t digest = 0;
  bool done = false;

  InputPosition position() const { return {.records = records, .bytes = bytes, .digest = digest}; }
};
MLOADC_MEMBERS(FileProgress, (path, Bytes), records, bytes, digest, done)

std::vector<FileProgress> progressAt(const InputPosition &position) {
  return position.inmodState.empty() ? std::vector<FileProgress>()
                                     : fromCbor<std::vector<FileProgress>>(position.inmodState);
}

std::vector<std::string> matchingFiles(const fs::path &pattern) {
  std::vector<std::string> files;
  // Only `*` and `?` are wildcards.
  const std::string name = withMarkBefore(withMarkBefore(pattern.filename().string(), "\\", "\\"), "[", "\\");
  std::error_code absent;
  for (const fs::directory_entry &entry :
       fs::directory_iterator(pattern.has_parent_path() ? pattern.parent_path() : ".", absent))
    if (fnmatch(name.c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0 && !entry.is_directory(absent))
      files.push_back(pattern.parent_path() / entry.path().filename());
  std::ranges::sort(files);
  return files;
}

/// A relative name is sought in the current directory, and beside the list.
std::vector<std::string> listedFiles(const fs::path &list, const PathMap &paths) {
  std::vector<std::string> files;
  for (const std::string &line : linesOf(plainText(readSmallFile(list, maxFileListBytes)))) {
    if (withoutOuterSpace(line).empty())
      continue;
    const fs::path here = paths.resolve(withoutOuterSpace(line)), beside = list.parent_path() / here;
    std::error_code absent;
    const bool isBeside = fs::exists(beside, absent);
    if (isBeside && fs::exists(here, absent) && !fs::equivalent(here, beside, absent))
      throw JobError(fmt::format("the file list {} names {}, which could also be {}; give the whole path",
                                 list.string(), here.string(), beside.string()));
    files.push_back(isBeside ? beside : here);
  }
  return files;
}

/// Gives whether more follows.
bool checkFileUnchanged(const FileProgress &file) {
  return RecordReader::checkUnchanged({.file = file.path}, {}, file.position());
}

class FileSetReader final : public RecordReader {
public:
  FileSetReader(InputSpec inputSpec, DataRules dataRules, const PathMap &paths, const InputPosition &start)
      : spec(std::move(inputSpec)), rules(std::move(dataRules)), files(progressAt(start)), records(start.records),
        bytes(start.bytes) {
    std::multiset<std::string> begun;
    for (const FileProgress &file : files) {
      begun.insert(file.path);
      if (file.done && checkFileUnchanged(file))
        throw JobError(fmt::format("{} has grown since this job read it to its end; put it back as it was, or give "
                                   "the job up with `mloadc abandon`",
                                   file.path));
      next += file.done ? 1 : 0;
    }
    // A list may name a file twice.
    for (std::string &path : filesOf(spec, paths))
      if (begun.extract(path).empty())
        files.push_back({std::move(path)});
  }

  std::unique_ptr<Chunk> newChunk() override { return std::make_unique<FileChunk>(); }

  Claim claim(Chunk &chunk, const ChunkLimits &limits) override {
    auto &own = static_cast<FileChunk &>(chunk);
    while (current || next < files.size()) {
      if (!current)
        current = openFile(next++);
      if (own.file != current) {
        own.inner = current->reader->newChunk();
        own.file = current;
      }
      if (Claim claimed = current->reader->claim(*own.inner, limits); !claimed.atEnd) {
        slightBytes += std::min<uint64_t>(current->bytes, limits.bytes);
        claimed.isSlight = slightBytes < limits.bytes;
        slightBytes = claimed.isSlight ? slightBytes : 0;
        return claimed;
      }
      current.reset();
    }
    return {.atEnd = true};
  }

  uint64_t retire(Chunk &chunk) override {
    auto &own = static_cast<FileChunk &>(chunk);
    latest = own.file;
    latest->reader->retire(*own.inner);
    const InputPosition now = latest->reader->checkpoint();
    FileProgress &file = files[latest->number];
    const uint64_t first = records + 1;
    records += now.records - std::exchange(file.records, now.records);
    bytes += now.bytes - std::exchange(file.bytes, now.bytes);
    file.digest = now.digest;
    return first;
  }

  std::string placeOf(const Chunk &chunk, uint32_t place) const override {
    const auto &own = static_cast<const FileChunk &>(chunk);
    latest = own.file;
    return latest->reader->placeOf(*own.inner, place);
  }

  uint64_t retiredBytes() const override { return bytes; }

  InputPosition checkpoint() override {
    std::vector<FileProgress> begun(files.begin(), files.begin() + static_cast<ptrdiff_t>(next));
    for (FileProgress &file : begun)
      file.done = !current || &file != &begun.back();
    return {.records = records, .bytes = bytes, .inmodState = toCbor(begun)};
  }

  void close() override {}
  std::string likelyCause() const override { return latest ? latest->reader->likelyCause() : ""; }
  std::string framingNote() const override { return ""; }

private:
  /// It stays open for as long as a chunk of it is in hand.
  struct OpenFile {
    size_t number;
    std::unique_ptr<RecordReader> reader;
    uint64_t bytes; ///< roughly
  };

  struct FileChunk final : Chunk {
    const RecordBatch *nextBatch() override { return inner->nextBatch(); }
    void appendHostData(uint32_t index, ByteBuffer &out) const override { inner->appendHostData(index, out); }
    const ChunkSummary &summary() const override { return inner->summary(); }

    std::shared_ptr<OpenFile> file;
    std::unique_ptr<Chunk> inner;
  };

  std::shared_ptr<OpenFile> openFile(size_t number) const {
    InputSpec own = spec;
    own.file = files[number].path;
    if (number != 0 && !spec.connector->skipsInEveryFile)
      own.firstRecord = 1;
    return std::make_shared<OpenFile>(number, RecordReader::openOne(own, rules, {}, files[number].position()),
                                      RecordReader::expectedBytes({.file = own.file}, {}).value_or(UINT64_MAX));
  }

  InputSpec spec;
  DataRules rules;
  std::vector<FileProgress> files;

  size_t next = 0;
  std::shared_ptr<OpenFile> current;
  uint64_t slightBytes = 0; ///< claimed since the last chunk that counted

  // Only for the thread that retires.
  mutable std::shared_ptr<OpenFile> latest;
  uint64_t records;
  uint64_t bytes;
};

} // namespace

bool namesFileSet(const InputSpec &spec) {
  return spec.connector &&
         (spec.connector->fileList || spec.file.find_first_of("*?", spec.file.rfind('/') + 1) != std::string::npos);
}

std::vector<std::string> filesOf(const InputSpec &spec, const PathMap &paths) {
  const std::string path = paths.resolve(spec.file);
  if (!namesFileSet(spec))
    return {path};
  if (const auto fixed = paths.fixedFileSets.find(path); fixed != paths.fixedFileSets.end())
    return fixed->second;
  return spec.connector->fileList ? listedFiles(path, paths) : matchingFiles(path);
}

std::unique_ptr<RecordReader> openFileSet(const InputSpec &spec, const DataRules &rules, const PathMap &paths,
                                          const InputPosition &start) {
  return std::make_unique<FileSetReader>(spec, rules, paths, start);
}

void checkFileSetExists(const InputSpec &spec, const PathMap &paths) {
  const std::vector<std::string> files = filesOf(spec, paths);
  const std::string path = paths.resolve(spec.file);
  if (files.empty())
    throw JobError(spec.connector->fileList
                       ? fmt::format("the file list {} names no file", path)
                       : fmt::format("no file fits {}{}", path,
                                     path.find('\\') != std::string::npos
                                         ? "; --map-path FROM=TO rewrites the start of a Windows path"
                                         : ""));
  std::ranges::for_each(files, InputFile::examine);
}

bool checkFileSetUnchanged(const InputSpec &spec, const PathMap &paths, const InputPosition &prefix) {
  bool hasMore = false;
  std::set<std::string> read;
  for (const FileProgress &file : progressAt(prefix)) {
    hasMore |= checkFileUnchanged(file);
    read.insert(file.path);
  }
  if (spec.connector->fileList && !InputFile::isRegular(paths.resolve(spec.file)))
    return hasMore;
  return hasMore || std::ranges::any_of(filesOf(spec, paths), [&](const auto &path) { return !read.contains(path); });
}

std::optional<uint64_t> expectedBytesOfFileSet(const InputSpec &spec, const PathMap &paths) {
  if (spec.connector->fileList && !InputFile::isRegular(paths.resolve(spec.file)))
    return std::nullopt;
  uint64_t bytes = 0;
  for (const std::string &path : filesOf(spec, paths)) {
    const std::optional<uint64_t> size = RecordReader::expectedBytes({.file = path}, {});
    if (!size)
      return std::nullopt;
    bytes += *size;
  }
  return bytes;
}

} // namespace mloadc
