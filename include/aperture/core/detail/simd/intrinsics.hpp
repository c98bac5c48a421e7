// Scalar operations that each processor has its own way to do. Only the headers of intrinsics branch on __CUDA_ARCH__.
#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>

#include "aperture/core/complex.hpp"
#include "aperture/core/config.hpp"

// APERTURE_UNROLL keeps a GPU thread's arrays in registers; the CPU has too few, and keeps the loop.
#if defined(__CUDA_ARCH__)
#define APERTURE_UNROLL _Pragma("unroll")
#define APERTURE_UNROLL_BY(count) _Pragma(APERTURE_STRINGIFY(unroll count))
#define APERTURE_STRINGIFY(text) #text
// nvcc's device pass rejects the CPU's vector types even in code that no kernel calls.
#define APERTURE_HOST_PASS_ONLY(...)
#define APERTURE_CALLED_ON_CPU APERTURE_INLINE
#else
#define APERTURE_UNROLL
#define APERTURE_UNROLL_BY(count)
#define APERTURE_HOST_PASS_ONLY(...) __VA_ARGS__
// For code that gains nothing from SIMD instructions: the CPU's kernels share one copy, which saves compile time.
#define APERTURE_CALLED_ON_CPU APERTURE_HOST_DEVICE __attribute__((noinline))
#endif

// A function for the processor that is being compiled for. Clang checks calls rightly without that.
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define APERTURE_THIS_PASS __device__ __forceinline__
#elif defined(__NVCC__)
#define APERTURE_THIS_PASS inline
#else
#define APERTURE_THIS_PASS APERTURE_INLINE
#endif

namespace aperture::detail {

template <class To, class From>
APERTURE_INLINE To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  ::memcpy(&to, &from, sizeof(To));
  return to;
}

/// Reads the exponent, so it stays right in a program built with fast-math.
APERTURE_INLINE bool is_finite(float x) { return (bits_as<std::uint32_t>(x) >> 23U & 0xffU) != 0xffU; }
APERTURE_INLINE bool is_finite(double x) { return (bits_as<std::uint64_t>(x) >> 52U & 0x7ffU) != 0x7ffU; }

APERTURE_INLINE bool is_nan(float x) { return (bits_as<std::int32_t>(x) & INT32_MAX) > 0x7f800000; }
APERTURE_INLINE bool is_nan(double x) { return (bits_as<std::int64_t>(x) & INT64_MAX) > 0x7ff0000000000000; }

template <real T>
APERTURE_INLINE bool is_finite(const complex<T>& z) {
  return is_finite(z.re) && is_finite(z.im);
}

template <real T>
APERTURE_INLINE T not_a_number() {
  return static_cast<T>(bits_as<float>(0x7fc00000U));
}

/// a b + c. Both processors fuse it where they can.
template <real T>
APERTURE_INLINE T multiply_add(T a, T b, T c) {
#if defined(__CUDA_ARCH__)
  return ::fma(a, b, c);
#else
  return a * b + c;
#endif
}

/// a b + c with one rounding, so the same bits on every processor. It is slow on an x86-64 without AVX2.
APERTURE_INLINE float fused_multiply_add(float a, float b, float c) { return ::fmaf(a, b, c); }
APERTURE_INLINE double fused_multiply_add(double a, double b, double c) { return ::fma(a, b, c); }

/// a b, rounded, and never fused with a sum that follows.
template <real T>
APERTURE_INLINE T rounded_product(T a, T b) {
  return fused_multiply_add(a, b, T{0});
}

/// a / b, correctly rounded, in a kernel built with fast-math too.
APERTURE_INLINE double exact_quotient(double a, double b) { return a / b; }
APERTURE_INLINE float exact_quotient(float a, float b) {
#if defined(__CUDA_ARCH__)
  return __fdiv_rn(a, b);
#else
  return a / b;
#endif
}

/// An integer with the bits of a `float` or `double`. Those of positive numbers are in the numbers' order, and GCC
/// vectorises a choice between integers where it will not one between floating-point numbers.
template <class T>
using signed_bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

/// `first ? a : b`. On the CPU it has no branch, so that a loop of them is vectorised.
template <class T>
APERTURE_INLINE T choose(bool first, T a, std::type_identity_t<T> b) {
#if defined(__CUDA_ARCH__)
  return first ? a : b;
#else
  using bits = signed_bits<T>;
  return bits_as<T>(bits_as<bits>(b) ^ ((bits_as<bits>(a) ^ bits_as<bits>(b)) & (0 - static_cast<bits>(first))));
#endif
}

/// The nearest whole number in [Low, High], with ties to even and 0 for NaN. Only the result's low 16 bits count.
/// Adding 1.5 x 2^23 (2^52 for `double`) rounds, and leaves the number there.
template <int Low, int High, real T>
APERTURE_INLINE signed_bits<T> round_within(T value) {
  const T shift = sizeof(T) == 4 ? 0x1.8p23 : 0x1.8p52;
#if defined(__CUDA_ARCH__)
  if constexpr (Low < 0) value = is_nan(value) ? 0 : value;
  value = value > Low ? value : Low;
  value = value < High ? value : High;
  return bits_as<signed_bits<T>>(value + shift);
#else
  const auto zero = bits_as<signed_bits<T>>(shift);
  auto bits = bits_as<signed_bits<T>>(value + shift);
  bits = bits > zero + Low ? bits : zero + Low;
  bits = bits < zero + High ? bits : zero + High;
  return choose(is_nan(value), zero, bits);
#endif
}

/// The same for a byte, in one instruction of a GPU. That runs at a quarter of the speed, but beside the multiply-adds.
APERTURE_INLINE std::uint8_t nearest_byte(float value) {
#if defined(__CUDA_ARCH__)
  std::uint32_t byte = 0;
  asm("cvt.rni.sat.u8.f32 %0, %1;" : "=r"(byte) : "f"(value));
  return static_cast<std::uint8_t>(byte);
#else
  return static_cast<std::uint8_t>(round_within<0, 255>(value));
#endif
}

template <real T>
struct floored {
  index_t whole;
  T fraction;
};

/// floor(x) and the rest, for |x| <= 2^50. Adding 1.5 x 2^52 leaves a whole number in the low bits of the sum. That
/// spares a GPU two slow conversions, and AVX2 has none to 64 bits.
template <real T>
APERTURE_INLINE floored<T> floor_of(T x) {
  constexpr double shift = 0x1.8p52;
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) {
    return {__float2ll_rd(x), x - ::floorf(x)};
  } else {
    const double shifted = __dadd_rd(x, shift);
    return {static_cast<index_t>(bits_as<std::uint64_t>(shifted) - bits_as<std::uint64_t>(shift)),
            x - (shifted - shift)};
  }
#else
  // Neither fabs nor copysign changes a value. They stop fast-math from cancelling the shift, or adding it to x again.
  const auto beyond = [x](double sum) APERTURE_INLINE_LAMBDA { return x - ::copysign(sum - shift, double{x}); };
  const double nearest = ::fabs(x + shift);
  const bool rounded_up = bits_as<std::uint64_t>(beyond(nearest)) > std::uint64_t{1} << 63U;
  const index_t shifted = bits_as<index_t>(nearest) - index_t{rounded_up};
  return {shifted - bits_as<index_t>(double{shift}), static_cast<T>(beyond(bits_as<double>(shifted)))};
#endif
}

/// A channel as a `float` or `double`. A GPU converts 32-bit integers four times as fast as shorter ones.
template <real T, class Channel>
APERTURE_INLINE T to_real(Channel value) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::integral<Channel> && std::same_as<T, float>) {
    float converted = 0;
    asm("cvt.rn.f32.s32 %0, %1;" : "=f"(converted) : "r"(int{value}));
    return converted;
  } else {
    return static_cast<T>(value);
  }
#else
  return static_cast<T>(value);
#endif
}

/// Correctly rounded, in a program built with fast-math too.
APERTURE_INLINE float square_root(float x) {
#if defined(__CUDA_ARCH__)
  return __fsqrt_rn(x);
#else
  return std::sqrt(x);
#endif
}
APERTURE_INLINE double square_root(double x) { return ::sqrt(x); }

APERTURE_INLINE float absolute(float x) { return ::fabsf(x); }
APERTURE_INLINE double absolute(double x) { return ::fabs(x); }

/// 1 / sqrt(x) for a normal x > 0, within 2 units in the last place.
template <real T>
APERTURE_INLINE T inverse_root(T x) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));  // without the rescaling of subnormals that rsqrtf adds
    return x;
  } else {
    return ::rsqrt(x);
  }
#else
  return 1 / std::sqrt(x);
#endif
}

/// a / b for a normal b, within 2 units in the last place.
template <real T>
APERTURE_INLINE T quotient(T a, T b) {
#if defined(__CUDA_ARCH__)
  if constexpr (std::same_as<T, float>) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(b));
    return a * b;
  } else {
    return a / b;
  }
#else
  return a / b;
#endif
}

/// Whether any of the lanes that run in step with this one has x > limit. A whole warp must call it.
template <real T>
APERTURE_INLINE bool any_above(T x, T limit) {
#if defined(__CUDA_ARCH__)
  return __any_sync(0xffffffffU, x > limit) != 0;
#else
  return x > limit;
#endif
}

/// exp(j radians) from the GPU's special-function unit. Returns false where there is none.
APERTURE_INLINE bool hardware_phasor([[maybe_unused]] float radians, [[maybe_unused]] complex<float>& result) {
#if defined(__CUDA_ARCH__)
  result = {__cosf(radians), __sinf(radians)};
  return true;
#else
  return false;
#endif
}

/// A GPU faults on a wide access that is misaligned, where the CPU that plays its part would not. So the tests of the
/// tile code define APERTURE_CHECKS_ALIGNMENT.
APERTURE_INLINE void expect_aligned([[maybe_unused]] const void* address, [[maybe_unused]] std::size_t bytes) {
#if defined(APERTURE_CHECKS_ALIGNMENT) && !defined(__CUDA_ARCH__)
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0) __builtin_trap();
#endif
}

/// One load of a whole complex number that no running kernel writes. `address` is a multiple of its size.
template <real T>
APERTURE_INLINE complex<T> load_aligned(const complex<T>* address) {
#if defined(__CUDA_ARCH__)
  using pair = std::conditional_t<std::same_as<T, float>, float2, double2>;
  const pair loaded = __ldg(reinterpret_cast<const pair*>(address));
  return {loaded.x, loaded.y};
#else
  expect_aligned(address, sizeof *address);
  return *address;
#endif
}

/// The same where it may have been written, or lies in shared memory.
template <real T>
APERTURE_INLINE complex<T> read_aligned(const complex<T>* address) {
#if defined(__CUDA_ARCH__)
  using pair = std::conditional_t<std::same_as<T, float>, float2, double2>;
  const pair loaded = *reinterpret_cast<const pair*>(address);
  return {loaded.x, loaded.y};
#else
  expect_aligned(address, sizeof *address);
  return *address;
#endif
}

template <real T>
APERTURE_INLINE void store_aligned(complex<T>* address, const complex<T>& value) {
#if defined(__CUDA_ARCH__)
  using pair = std::conditional_t<std::same_as<T, float>, float2, double2>;
  *reinterpret_cast<pair*>(address) = {value.re, value.im};
#else
  expect_aligned(address, sizeof value);
  *address = value;
#endif
}

/// `table[biased_index - bias]`, for a table in shared memory. Its addresses have 32 bits, so the bias can be taken
/// from the base once, and each look-up costs one instruction. That needs a `bias` that the compiler cannot see: it
/// would add a constant one back in at every look-up.
template <class Entry>
APERTURE_INLINE Entry shared_entry(const Entry* table, std::uint32_t biased_index, std::uint32_t bias) {
#if defined(__CUDA_ARCH__)
  const auto base = static_cast<std::uint32_t>(__cvta_generic_to_shared(table) - bias * sizeof(Entry));
  std::uint32_t address = 0;
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(address) : "r"(biased_index), "n"(sizeof(Entry)), "r"(base));
  return *static_cast<const Entry*>(__cvta_shared_to_generic(address));
#else
  return table[static_cast<int>(biased_index - bias)];
#endif
}

/// Stores 16 bytes to shared memory if they are `wanted`. Under an `if`, the compiler would move the loads that they
/// come from into the branch, where their latency could overlap no other's.
template <class Entry>
APERTURE_INLINE void store_shared_if(bool wanted, Entry* table, int index, const Entry& entry) {
  static_assert(sizeof(Entry) == 16);
#if defined(__CUDA_ARCH__)
  uint4 words;
  ::memcpy(&words, &entry, 16);
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.shared.v4.b32 [%1], {%2, %3, %4, %5}; }"
               :
               : "r"(int{wanted}), "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(table)) + 16 * index),
                 "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
#else
  if (wanted) table[index] = entry;
#endif
}

/// Starts a copy of 16 aligned bytes from global to shared memory. It passes through no register, so a thread can
/// have any number in flight. `finish_copies` waits for the calling thread's.
APERTURE_INLINE void start_copy(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" : : "r"(address), "l"(from) : "memory");
#elif defined(__CUDA_ARCH__)
  *static_cast<uint4*>(to) = *static_cast<const uint4*>(from);
#else
  expect_aligned(to, 16);
  expect_aligned(from, 16);
  ::memcpy(to, from, 16);
#endif
}

/// The same for one aligned word.
APERTURE_INLINE void start_word_copy(void* to, const void* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" : : "r"(address), "l"(from) : "memory");
#else
  expect_aligned(to, 4);
  expect_aligned(from, 4);
  ::memcpy(to, from, 4);
#endif
}

/// The same for one aligned complex number.
template <real T>
APERTURE_INLINE void start_complex_copy(complex<T>* to, const complex<T>* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" : : "r"(address), "l"(from), "n"(sizeof(*to)) : "memory");
#else
  store_aligned(to, read_aligned(from));
#endif
}

APERTURE_INLINE void finish_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

/// Starts to bring the bytes around an address from device memory into the L2 cache. Nothing waits for them.
APERTURE_INLINE void prefetch(const std::byte* address) {
#if defined(__CUDA_ARCH__)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
  static_cast<void>(*static_cast<const volatile std::byte*>(address));  // so that a sanitizer checks the address
#endif
}

/// Calls a user's function. From device code, one that lacks `__device__` is an error; from a function for both
/// processors it would be a warning, and a kernel that stores nothing.
template <class Function, class... Arguments>
APERTURE_THIS_PASS auto call_user(const Function& function, const Arguments&... arguments) {
  return function(arguments...);
}

/// Sets bits in a word that only the calling block writes.
APERTURE_INLINE void set_bits(std::uint32_t* word, std::uint32_t bits) {
#if defined(__CUDA_ARCH__)
  atomicOr(word, bits);
#else
  *word |= bits;
#endif
}

/// Sets a byte to 1. Other threads may do the same to it at the same time.
APERTURE_INLINE void set_mark(std::uint8_t* mark) {  // NOLINT(readability-non-const-parameter): it is stored to
#if defined(__CUDA_ARCH__)
  *mark = 1;
#else
  __atomic_store_n(mark, std::uint8_t{1}, __ATOMIC_RELAXED);
#endif
}

/// Reads such a byte. Asking first spares many threads from all writing to one cache line.
APERTURE_INLINE bool is_marked(const std::uint8_t* mark) {
#if defined(__CUDA_ARCH__)
  return *mark != 0;
#else
  return __atomic_load_n(mark, __ATOMIC_RELAXED) != 0;
#endif
}

/// Adds 1 to a count. Other threads may do the same to it at the same time.
APERTURE_INLINE void count_one(unsigned long long* count) {  // NOLINT(readability-non-const-parameter): it is stored to
#if defined(__CUDA_ARCH__)
  atomicAdd(count, 1);
#else
  __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
}

/// The index of the calling GPU thread in its block; 0 on the CPU.
APERTURE_INLINE int thread_index() {
#if defined(__CUDA_ARCH__)
  return static_cast<int>(threadIdx.x);
#else
  return 0;
#endif
}

/// A word with bit i set where `test(i)` holds, for i < count <= 32. A whole warp must call it: each lane tests one.
template <class Test>
APERTURE_INLINE std::uint32_t mask_where(int count, const Test& test) {
#if defined(__CUDA_ARCH__)
  const auto lane = static_cast<int>(threadIdx.x % 32);
  return __ballot_sync(0xffffffffU, lane < count && test(lane));
#else
  std::uint32_t mask = 0;
  for (int i = 0; i < count; ++i) mask |= std::uint32_t{test(i)} << i;
  return mask;
#endif
}

APERTURE_INLINE void block_barrier() {
#if defined(__CUDA_ARCH__)
  __syncthreads();
#endif
}

}  // namespace aperture::detail
