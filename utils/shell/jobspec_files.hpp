// The jobspec files that a batch of commands has named. Opening a file takes as long as matching a
// small job, and scripts name the same few again and again.
//
// Whoever changes a file and then sends a command gets the new text, since a text is kept only for
// the commands that had arrived before it was read.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

namespace canopy::shell {

class JobspecFiles {
 public:
  // Throws InputError as read_file() does.
  std::shared_ptr<const std::string> text_of(std::string_view name);
  // For when more commands have arrived, or one may have written a file.
  void forget();

 private:
  std::map<std::string, std::shared_ptr<const std::string>, std::less<>> texts_;
  std::size_t bytes_ = 0;
};

}  // namespace canopy::shell
