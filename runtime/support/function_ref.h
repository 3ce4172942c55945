#pragma once

#include <type_traits>
#include <utility>

namespace mloadc {

template <typename Signature> class FunctionRef;

/// Borrows a callable for the length of a call. Unlike std::function it never allocates.
template <typename Result, typename... Arguments> class FunctionRef<Result(Arguments...)> {
public:
  template <typename Callable>
    requires(!std::is_same_v<Callable, FunctionRef>)
  FunctionRef(const Callable &callable)
      : callable(&callable), trampoline([](const void *target, Arguments... arguments) -> Result {
          return (*static_cast<const Callable *>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return trampoline(callable, std::forward<Arguments>(arguments)...);
  }

private:
  const void *callable;
  Result (*trampoline)(const void *, Arguments...);
};

} // namespace mloadc
