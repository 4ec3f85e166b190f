#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace emulation {

inline double getEnvNumber(const char* name, double fallback) {
  return getenv(name) ? atof(getenv(name)) : fallback;
}

// Sets an environment variable until the end of the scope.
class ScopedEnvNumber {
 public:
  ScopedEnvNumber(const char* name, double value) : name_(name) {
    if (const char* previous = getenv(name)) previous_ = previous;
    setenv(name, std::to_string(value).c_str(), 1);
  }
  ScopedEnvNumber(const ScopedEnvNumber&) = delete;
  ~ScopedEnvNumber() { previous_ ? setenv(name_, previous_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

}  // namespace emulation
