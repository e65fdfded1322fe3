#include "fuzz/workers/protocol.h"

#include <sys/socket.h>

#include <cerrno>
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

namespace {

bool receive_all(int socket, char* into, size_t size) {
  while (size > 0) {
    const ssize_t count = recv(socket, into, size, 0);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    into += count;
    size -= static_cast<size_t>(count);
  }
  return true;
}

}  // namespace

bool send_message(int socket, std::string_view message) {
  const auto size = static_cast<uint32_t>(message.size());
  const std::string framed =
      std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t count = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    rest.remove_prefix(static_cast<size_t>(count));
  }
  return true;
}

std::optional<std::string> receive_message(int socket) {
  uint32_t size = 0;
  if (!receive_all(socket, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string message(size, '\0');
  if (!receive_all(socket, message.data(), size)) return std::nullopt;
  return message;
}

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
