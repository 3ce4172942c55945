#include "runtime/support/interrupt.h"
#include "test/unit/input/read_all.h"

#include <gmock/gmock.h>
#include <zlib.h>
#include <zstd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <thread>

namespace mloadc::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string numberedLines(int count) {
  std::string lines;
  for (int number = 1; number <= count; ++number)
    lines += std::to_string(number) + ",row\n";
  return lines;
}

std::string gzipped(const std::string &bytes) {
  z_stream stream{};
  deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef *>(const_cast<char *>(bytes.data()));
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef *>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

std::string zstdPacked(const std::string &bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1));
  return packed;
}

class Sources : public ::testing::Test {
protected:
  Sources() { std::filesystem::create_directories(folder); }
  ~Sources() override { std::filesystem::remove_all(folder); }

  InputSpec named(const std::string &name) const {
    InputSpec spec = varText(2, 9);
    spec.file = folder / name;
    return spec;
  }
  InputSpec saved(const std::string &name, const std::string &bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return named(name);
  }
  InputSpec namedPipe() const {
    mkfifo((folder / "pipe").c_str(), 0600);
    return named("pipe");
  }
  static InputPosition positionAfter(const InputSpec &spec, uint64_t records) {
    const auto reader = RecordReader::open(spec, {}, {}, std::nullopt);
    Reading reading;
    readChunk(*reader, *reader->newChunk(), spec, {.bytes = 1 << 20, .records = records}, reading);
    return reader->checkpoint();
  }

  const std::filesystem::path folder = ::testing::TempDir() + "mloadc_input_" + std::to_string(getpid());
};

TEST_F(Sources, CompressedMembersFollowEachOtherAndTheLastMustBeWhole) {
  const std::string lines = numberedLines(20'000);
  const Reading plain = readAll(saved("in.txt", lines));
  ASSERT_EQ(plain.records.size(), 20'000U);
  for (const auto &[name, pack] : {std::pair{"in.gz", &gzipped}, std::pair{"in.ZST", &zstdPacked}}) {
    const std::string packed = pack(lines.substr(0, 1001)) + pack(lines.substr(1001));
    EXPECT_TRUE(readAll(saved(name, packed)) == plain) << name;
    EXPECT_THAT(readAll(saved(name, packed.substr(0, packed.size() - 1))).error, HasSubstr("cut short"));
    EXPECT_THAT(readAll(saved(name, "")).error, HasSubstr("cut short"));
    EXPECT_THAT(readAll(saved(name, lines)).error, HasSubstr("damaged"));
    EXPECT_EQ(RecordReader::expectedBytes(saved(name, pack(lines)), {}), lines.size());
  }
}

TEST_F(Sources, AMissingFileIsNamed) {
  EXPECT_THAT(readAll(named("nowhere.txt")).error, HasSubstr("nowhere.txt: No such file"));
  EXPECT_THROW(RecordReader::checkExists(named(""), {}), JobError);
}

TEST_F(Sources, RestartRefusesOnlyAChangeBeforeTheCheckpoint) {
  const InputPosition position = positionAfter(saved("in.txt", "\xEF\xBB\xBFx,a\n2,b\n3,c\n"), 2);
  const InputSpec mended = saved("in.txt", "\xEF\xBB\xBFx,a\n2,b\n3,mended\n");
  const Reading rest = readAll(mended, {}, usualLimits, position);
  EXPECT_THAT(rest.records, ElementsAre("3:[3][mended]"));
  EXPECT_EQ(rest.digest, readAll(mended).digest);
  RecordReader::checkUnchanged(mended, {}, position);

  const InputSpec changed = saved("in.txt", "\xEF\xBB\xBFx,a\n2,B\n3,c\n");
  EXPECT_THAT(readAll(changed, {}, usualLimits, position).error, HasSubstr("has changed"));
  EXPECT_THROW(RecordReader::checkUnchanged(changed, {}, position), JobError);
  RecordReader::checkUnchanged(named("gone.txt"), {}, position);
}

TEST_F(Sources, RestartReadsPastThePrefixOfAPipe) {
  const InputPosition position = positionAfter(saved("in.txt", numberedLines(3)), 2);
  const InputSpec pipe = namedPipe();
  const std::jthread writer([&] { saved("pipe", numberedLines(3)); });
  EXPECT_THAT(readAll(pipe, {}, usualLimits, position).records, ElementsAre("3:[3][row]"));
}

TEST_F(Sources, AnOpenPipeGivesWhatHasCome) {
  const InputSpec pipe = namedPipe();
  const auto reader = RecordReader::open(pipe, {}, {}, std::nullopt);
  const auto chunk = reader->newChunk();
  const ChunkLimits limits{.bytes = 1 << 20, .wait = 1ms};
  Reading reading;
  EXPECT_TRUE(readChunk(*reader, *chunk, pipe, limits, reading));
  std::ofstream writer(pipe.file);
  writer << "1,a\n2," << std::flush;
  EXPECT_TRUE(readChunk(*reader, *chunk, pipe, limits, reading));
  EXPECT_THAT(reading.records, ElementsAre("1:[1][a]"));
  writer << "b";
  writer.close();
  while (readChunk(*reader, *chunk, pipe, limits, reading)) {
  }
  EXPECT_THAT(reading.records, ElementsAre("1:[1][a]", "2:[2][b]"));
}

TEST_F(Sources, ASignalToAnotherThreadEndsTheWaitForAPipe) {
  const auto waitAndSignal = [pipe = namedPipe()] {
    catchInterrupts();
    std::thread reader([&] { _exit(readAll(pipe).error.find("SIGTERM") != std::string::npos ? 0 : 1); });
    std::this_thread::sleep_for(20ms);
    std::raise(SIGTERM);
    reader.join();
  };
  EXPECT_EXIT(waitAndSignal(), ::testing::ExitedWithCode(0), "");
}

TEST_F(Sources, TheExampleRoutineGoesOnFromItsCheckpoint) {
  const InputSpec spec{.inmod = InmodSpec{.module = COUNTING_INMOD, .parameters = "3"},
                       .fields = {field("id", TypeKind::Integer), field("caption", TypeKind::VarChar, 20)}};
  EXPECT_EQ(readAll(spec).records.size(), 3U);
  EXPECT_THAT(readAll(spec, {}, usualLimits, positionAfter(spec, 2)).records, ElementsAre(HasSubstr("number 3")));
  EXPECT_THAT(readAll(spec, {}, usualLimits, positionAfter(spec, 9)).records, ElementsAre());

  InputSpec filter = saved("in.txt", "1,a\n");
  filter.inmod = spec.inmod;
  EXPECT_THAT(readAll(filter).error, HasSubstr("answered request 6 with status 1"));
}

} // namespace
} // namespace mloadc::testing
