#include <atomic>
#include <future>
#include <thread>

#include "tests/cuda/driver.h"

namespace ptxvk::cuda {
namespace {

Handle makeStream(unsigned flags = 0) {
  Handle stream{};
  EXPECT_OK(cuStreamCreateWithPriority(&stream, flags, 0));
  return stream;
}

Handle recordEvent(Handle stream, unsigned flags = 0) {
  Handle event{};
  EXPECT_OK(cuEventCreate(&event, flags));
  EXPECT_OK(cuEventRecordWithFlags(event, stream, 0));
  return event;
}

/// Holds a stream's later work back until it is released.
class Hold {
 public:
  explicit Hold(Handle stream) {
    EXPECT_OK(cuLaunchHostFunc(
        stream, [](void* self) { static_cast<Hold*>(self)->released_.get_future().wait(); }, this));
  }
  void release() { released_.set_value(); }

 private:
  std::promise<void> released_;
};

TEST_F(Driver, SubmitsWorkWithoutBeingAsked) {
  int* word = pinnedWord();
  EXPECT_OK(launch("add", 1, makeStream(), word, 1));
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (std::atomic_ref(*word) == 0 && std::chrono::steady_clock::now() < limit)
    std::this_thread::yield();
  EXPECT_EQ(*word, 1);
}

TEST_F(Driver, TellsWhichStreamsAndEventsAreDone) {
  const Handle busy = makeStream();
  const Handle waiting = makeStream(1);
  const Handle idle = makeStream(1);
  const Handle before = recordEvent(busy);
  Hold hold(busy);
  const Handle after = recordEvent(busy);
  EXPECT_OK(cuStreamWaitEvent(waiting, after, 0));
  EXPECT_OK(cuEventSynchronize(before));
  EXPECT_OK(cuStreamQuery(idle));
  float milliseconds = 0;
  for (const Result result :
       {cuStreamQuery(busy), cuStreamQuery(waiting), cuStreamQuery({}), cuEventQuery(after),
        cuEventElapsedTime(&milliseconds, before, after)})
    EXPECT_EQ(result, Result::NotReady);

  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  hold.release();
  EXPECT_OK(cuStreamSynchronize(waiting));
  EXPECT_OK(cuEventElapsedTime(&milliseconds, before, after));
  EXPECT_GE(milliseconds, 20);
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, before, recordEvent(busy, 2)), Result::InvalidHandle);
}

TEST_F(Driver, RunsCopiesKernelsAndHostFunctionsInTheirOrder) {
  int* word = pinnedWord();
  const DevicePointer value = upload(Ints{0});
  const Handle stream = makeStream();
  const HostFunction timesTen = [](void* data) {
    *static_cast<int*>(data) *= 10;
    EXPECT_EQ(cuCtxSynchronize(), Result::NotPermitted);
  };
  Hold hold(stream);
  for (int digit = 1; digit <= 3; ++digit) {
    EXPECT_OK(cuLaunchHostFunc(stream, timesTen, word));
    EXPECT_OK(cuMemcpyHtoDAsync_v2(value, word, sizeof(int), stream));
    EXPECT_OK(launch("add", 1, stream, value, digit));
    EXPECT_OK(cuMemcpyDtoHAsync_v2(word, value, sizeof(int), stream));
  }
  *word = 9;
  hold.release();
  EXPECT_OK(cuStreamSynchronize(stream));
  EXPECT_EQ(*word, 9123);
}

TEST_F(Driver, DownloadsIntoPinnedAndRegisteredMemoryWithoutWaiting) {
  const DevicePointer value = upload(Ints{7});
  int* const pinned = pinnedWord();
  int registered = 0;
  ASSERT_OK(cuMemHostRegister_v2(&registered, sizeof(int), 0));
  Hold hold({});
  for (int* word : {pinned, &registered}) {
    EXPECT_OK(cuMemcpyDtoHAsync_v2(word, value, sizeof(int), {}));
    EXPECT_EQ(*word, 0);
  }
  hold.release();
  EXPECT_OK(cuStreamSynchronize({}));
  EXPECT_EQ(*pinned, 7);
  EXPECT_EQ(registered, 7);
  EXPECT_OK(cuMemHostUnregister(&registered));
}

TEST_F(Driver, CopiesUnpinnedMemoryAfterTheHostFunctionThatWritesIt) {
  const DevicePointer value = upload(Ints{0});
  int word = 0;
  const HostFunction writeLate = [](void* data) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    *static_cast<int*>(data) = 5;
  };
  EXPECT_OK(cuLaunchHostFunc({}, writeLate, &word));
  EXPECT_OK(cuMemcpyHtoD_v2(value, &word, sizeof(word)));
  EXPECT_EQ(download(value, 1), Ints{5});
}

TEST_F(Driver, ServesOtherThreadsWhileOneWaits) {
  const DevicePointer value = upload(Ints{1});
  Hold hold({});
  std::thread waiter([&] {
    EXPECT_OK(cuCtxSetCurrent(context));
    EXPECT_EQ(download(value, 1).size(), 1U);
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_OK(launch("add", 1, makeStream(), value, 1));
  hold.release();
  waiter.join();
  EXPECT_EQ(download(value, 1), Ints{2});
}

TEST_F(Driver, KeepsEachThreadsOrder) {
  std::array<std::jthread, 4> threads;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      EXPECT_OK(cuCtxSetCurrent(context));
      const std::array streams{makeStream(1), makeStream(1)};
      const DevicePointer value = upload(Ints{0});
      for (int i = 1; i <= 100; ++i) {
        EXPECT_OK(launch("add", 1, streams[i % 2], value, 1));
        const Handle done = recordEvent(streams[i % 2]);
        EXPECT_OK(cuStreamWaitEvent(streams[1 - i % 2], done, 0));
        EXPECT_OK(cuEventDestroy_v2(done));
        if (i % 10 != 0) continue;
        EXPECT_OK(cuStreamSynchronize(streams[1]));
        EXPECT_EQ(download(value, 1), Ints{i});
      }
    });
  }
}

}  // namespace
}  // namespace ptxvk::cuda
