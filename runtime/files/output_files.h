#pragma once

#include <map>
#include <mutex>

#include "runtime/files/files.h"

// Each throws `InputError` with the file's name and the cause.
namespace ptxvk::runtime {

/// The files that one command has written. In a folder that ignores case, two of its names may be
/// one file. Threads may share it.
class WrittenFiles {
 private:
  friend class OutputFiles;

  std::mutex mutex_;
  std::multimap<std::string, std::filesystem::path> byLowerCase_;
};

/// Files that are never seen half-written. Each is written beside its place, and `commit` moves
/// them there once all are whole.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  void add(const std::filesystem::path& path, std::span<const uint8_t> contents);
  void add(const std::filesystem::path& path, std::string_view text) {
    add(path, bytesOf(std::span(text)));
  }
  void commit();
  /// Refuses to replace one of `written` under another name, and adds its own files to them.
  void commit(WrittenFiles& written);

 private:
  struct Pending {
    std::filesystem::path temporary;
    std::filesystem::path destination;
  };

  std::vector<Pending> pending_;
};

void writeFile(const std::filesystem::path& path, std::string_view text);

}  // namespace ptxvk::runtime
