// A stack of numbers that keeps only its top in memory, and the rest in a temporary file.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

namespace mintree::cores {

struct SpoolFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// It has no name, so the system removes it however the process ends.
class ScratchFile {
 public:
  ScratchFile() {
    const char* folder = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): no search sets it
    folder_ = folder && *folder ? folder : "/tmp";
    std::string name = folder_ + "/mintree-XXXXXX";
    descriptor_ = mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail(errno);
    unlink(name.c_str());
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { close(descriptor_); }

  void write(std::span<std::uint8_t> bytes, std::int64_t at) const { transfer(pwrite, bytes, at); }
  void read(std::span<std::uint8_t> bytes, std::int64_t at) const { transfer(pread, bytes, at); }

  void truncate(std::int64_t length) const {
    if (ftruncate(descriptor_, length) != 0) fail(errno);
  }

 private:
  void transfer(auto&& call, std::span<std::uint8_t> bytes, std::int64_t at) const {
    while (!bytes.empty()) {
      const auto done = call(descriptor_, bytes.data(), bytes.size(), at);
      if (done < 0 && errno == EINTR) continue;
      if (done <= 0) fail(done < 0 ? errno : EIO);
      bytes = bytes.subspan(done);
      at += done;
    }
  }

  [[noreturn]] void fail(int error) const {
    throw SpoolFailure("cannot keep the certificate's lemmas in " + folder_ + ": " +
                       std::generic_category().message(error) + "; set TMPDIR to another folder");
  }

  std::string folder_;
  int descriptor_;
};

// Numbers come in records. A copy shares the file, and may pop while the original goes on pushing.
class Spool {
 public:
  // `write` gets a function that pushes a number, and calls it at most `most_numbers` times.
  void push_record(std::size_t most_numbers, auto&& write) {
    if (used_ >= kPageBytes) spill();
    if (const std::size_t room = used_ + (most_numbers + 1) * kMostBytes; room > top_.size())
      top_.resize(room + room / 4);
    std::uint8_t *const begin = top_.data() + used_, *end = begin;
    write([&](std::uint32_t number) { end = encode(end, number); });
    used_ = encode(end, end - begin) - top_.data();
  }

  // Drops what is left of the last record, and opens the one below it. False if there is none.
  bool open_record() {
    if (is_open_) used_ = record_begin_;
    is_open_ = used_ > 0 || load();
    if (is_open_) {
      const std::size_t length = pop();
      record_begin_ = used_ - length;
    }
    return is_open_;
  }

  bool record_has_more() const { return used_ > record_begin_; }

  std::uint32_t pop() {
    std::uint32_t number = 0;
    for (int shift = 0;; shift += kBits) {
      const std::uint32_t byte = top_[--used_];
      number |= (byte % kMore) << shift;
      if (byte < kMore) return number;
    }
  }

 private:
  static constexpr std::size_t kPageBytes = 1 << 18, kMostBytes = 5;
  static constexpr int kBits = 7;
  static constexpr std::uint32_t kMore = 1 << kBits;  // marks a byte with more of its number below it

  static std::uint8_t* encode(std::uint8_t* to, std::uint32_t number) {
    int shift = 0;
    for (std::uint32_t rest = number; rest >= kMore; rest >>= kBits) shift += kBits;
    *to++ = number >> shift;
    while ((shift -= kBits) >= 0) *to++ = number >> shift | kMore;
    return to;
  }

  [[gnu::noinline]] void spill() {
    if (!file_) file_ = std::make_shared<const ScratchFile>();
    file_->write({top_.data(), used_}, borders_.back());
    borders_.push_back(borders_.back() + used_);
    used_ = 0;
  }

  [[gnu::noinline]] bool load() {
    if (borders_.size() == 1) return false;
    const std::int64_t end = borders_.back();
    borders_.pop_back();
    top_.resize(used_ = end - borders_.back());
    file_->read(top_, borders_.back());
    if (file_.use_count() == 1) file_->truncate(borders_.back());  // no copy needs the page again
    return true;
  }

  std::shared_ptr<const ScratchFile> file_;
  std::vector<std::int64_t> borders_{0};  // of the pages in the file, each of whole records
  std::vector<std::uint8_t> top_;
  std::size_t used_ = 0, record_begin_ = 0;
  bool is_open_ = false;
};

}  // namespace mintree::cores
