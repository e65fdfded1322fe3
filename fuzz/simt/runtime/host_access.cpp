#include <sys/mman.h>

#include <csignal>

#include "fuzz/simt/runtime/api.h"

namespace sf::simt {
namespace {

struct sigaction earlier_handler;
bool has_opened_pages = false;

/// The signal comes from the program's own load or store, so what it interrupts holds no lock of
/// malloc's.
void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  const uintptr_t address = address_of(info->si_addr);
  const std::span<std::byte> addresses = device_addresses();
  const Buffer* buffer = buffer_near(address);
  if (address - address_of(addresses.data()) < addresses.size() && buffer != nullptr) {
    record({cause::device_pointer,
            "host code touched device memory, at " + name_of_place(*buffer, address, {})});
    constexpr uintptr_t page = 4096;
    // The case goes on, with zeros, and its end reports the fault.
    if (device().runs_cases &&
        mprotect(pointer_to(address / page * page), page, PROT_READ | PROT_WRITE) == 0) {
      has_opened_pages = true;
      return;
    }
  }
  if ((earlier_handler.sa_flags & SA_SIGINFO) != 0)
    return earlier_handler.sa_sigaction(signal, info, context);
  sigaction(SIGSEGV, &earlier_handler, nullptr);
  if (info->si_code <= 0) raise(signal);
}

}  // namespace

void watch_device_addresses() {
  struct sigaction current{};
  sigaction(SIGSEGV, nullptr, &current);
  if (current.sa_sigaction == on_segmentation_fault) return;
  earlier_handler = current;
  struct sigaction own{};
  own.sa_sigaction = on_segmentation_fault;
  own.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &own, nullptr);
}

void forget_host_accesses() {
  if (!has_opened_pages) return;
  has_opened_pages = false;
  mprotect(device_addresses().data(), device_addresses().size(), PROT_NONE);
}

}  // namespace sf::simt
