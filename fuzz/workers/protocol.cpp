#include "fuzz/workers/protocol.h"

#include <cstring>

#include "fuzz/property/backend.h"
#include "fuzz/property/errors.h"

void sf::transfer(engine::Bytes& bytes, Array& it) {
  bool is_defined = it.defined();
  bytes(is_defined);
  if (!is_defined) return;
  DType dtype = it.dtype();
  Shape shape = it.shape();
  Shape strides = it.strides();
  int64_t offset = it.offset();
  std::string memory;
  if (!bytes.reading()) {
    const Array whole = it.storage();
    memory.assign(reinterpret_cast<const char*>(whole.data()), whole.numel() * size_of(dtype));
  }
  bytes(dtype, shape, strides, offset, memory);
  if (!bytes.reading()) return;
  const Array whole(dtype, {std::ssize(memory) / size_of(dtype)});
  std::memcpy(whole.data(), memory.data(), memory.size());
  it = whole.as_strided(std::move(shape), std::move(strides), offset);
}

namespace sf::runner {

Reply reply_to_exception() {
  try {
    throw;
  } catch (const engine::CaseError& error) {
    return {.error = Reply::Error::bad_case, .error_message = error.what()};
  } catch (const CannotRun& error) {
    return {.error = Reply::Error::cannot_run, .error_message = error.what()};
  } catch (...) {
    return {.error = Reply::Error::generator, .error_message = read_current_exception().message};
  }
}

}  // namespace sf::runner
