// Arrays that are reserved once, from the game's allocator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

#include "vicinity/vicinity.h"

namespace vicinity::culling {

inline constexpr uint32_t kNone = UINT32_MAX;

// An owner reserves all its arrays, and then asks once whether any failed.
class Memory {
 public:
  explicit Memory(const vic_allocator& allocator) : allocator_(allocator) {}

  void* Allocate(size_t bytes) {
    void* const memory = allocator_.allocate != nullptr
                             ? allocator_.allocate(allocator_.user, bytes, kAlignment)
                             : ::operator new(bytes, std::align_val_t{kAlignment}, std::nothrow);
    failed_ = failed_ || memory == nullptr;
    bytes_ += bytes;
    return memory;
  }
  void Release(void* memory, size_t bytes) const {
    if (allocator_.allocate == nullptr) return ::operator delete(memory, std::align_val_t{kAlignment});
    allocator_.release(allocator_.user, memory, bytes);
  }

  const vic_allocator& allocator() const { return allocator_; }
  bool failed() const { return failed_; }
  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t kAlignment = 64;

  vic_allocator allocator_;
  size_t bytes_ = 0;
  bool failed_ = false;
};

// Empty if there was no memory. It must not outlive `memory`.
template <typename T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // Leaves the elements unwritten, so that their pages cost nothing until they are used.
  Array(Memory& memory, size_t size)
      : memory_(memory),
        data_(size == 0 ? nullptr : static_cast<T*>(memory.Allocate(size * sizeof(T)))),
        size_(data_ == nullptr ? 0 : size) {}
  Array(Memory& memory, size_t size, const T& value) : Array(memory, size) {
    std::uninitialized_fill_n(data_, size_, value);
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() {
    if (data_ != nullptr) memory_.Release(data_, size_ * sizeof(T));
  }

  size_t size() const { return size_; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }

 private:
  Memory& memory_;
  T* data_;
  size_t size_;
};

}  // namespace vicinity::culling
