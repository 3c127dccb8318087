target_sources(backstop-rt-objects PRIVATE
  glibc/Threads.cpp
  linux/Batches.cpp
  linux/ControlMessages.cpp
  linux/Descriptors.cpp
  linux/Error.cpp
  linux/Memory.cpp
  linux/Poison.cpp
  linux/SleepingCall.cpp
  linux/VforkWait.cpp
  linux/Transfers.cpp
  linux/Waiting.cpp
  linux/x86_64/CallNumber.cpp
  linux/x86_64/FinishCall.S
  linux/x86_64/InterruptedCall.cpp
  linux/x86_64/Restorer.S
  linux/x86_64/RunInChild.S)

backstop_add_to_every_module(
  Peek.cpp
  linux/Files.cpp
  linux/Maps.cpp
  linux/Random.cpp
  linux/Signals.cpp)
