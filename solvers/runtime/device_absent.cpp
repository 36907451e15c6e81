#include "heptad/errors.hpp"
#include "solvers/runtime/device.hpp"

namespace heptad::device {
namespace {

constexpr const char* reason = "this build has no CUDA support";

[[noreturn]] void refuse() { throw MachineError(reason); }

}  // namespace

bool seems_present() { return false; }
std::optional<std::string> why_unusable(int /*number_on_node*/) { return reason; }
int current() { refuse(); }
std::string name() { refuse(); }
std::size_t free_bytes() { refuse(); }
int multiprocessors() { refuse(); }
int most_shared_bytes() { refuse(); }
int largest_cluster() { return 1; }
int single_to_double_ratio() { refuse(); }
std::array<char, 16> uuid() { refuse(); }

Stream create_stream(int /*number_on_node*/) { refuse(); }
void destroy(Stream /*stream*/) noexcept {}
void synchronize(Stream /*stream*/) { refuse(); }
void synchronize_all_streams() { refuse(); }
void check_launch() { refuse(); }

void* allocate(std::size_t /*bytes*/) { refuse(); }
void release(void* /*memory*/) noexcept {}
std::optional<int> holder_of(const void* /*address*/) { refuse(); }
void* allocate_mapped(std::size_t /*bytes*/) { refuse(); }
void release_mapped(void* /*memory*/) noexcept {}
void fill(Stream /*stream*/, void* /*memory*/, unsigned char /*byte*/, std::size_t /*bytes*/) { refuse(); }
void copy(Stream /*stream*/, void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) { refuse(); }

Event create_event() { refuse(); }
void destroy(Event /*event*/) noexcept {}
void record(Stream /*stream*/, Event /*event*/) { refuse(); }
double seconds_between(Event /*start*/, Event /*stop*/) { refuse(); }

Graph capture(Stream /*stream*/, const std::function<void()>& /*queue*/) { refuse(); }
void launch(Stream /*stream*/, Graph /*graph*/) { refuse(); }
void destroy(Graph /*graph*/) noexcept {}

void push_range(const char* /*label*/) {}
void pop_range() {}

}  // namespace heptad::device
