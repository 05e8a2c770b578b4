// What every probe shares: a target's MC objects, and the request loop.
#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace probe {
using namespace llvm;

/// The MC objects of one triple, CPU and feature string.
struct Mc {
  Triple TheTriple;
  const Target *TheTarget;
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> AsmInfo;
  std::unique_ptr<MCInstrInfo> Opcodes;
  std::unique_ptr<MCSubtargetInfo> Subtarget;

  Mc(StringRef TripleName, StringRef Cpu, StringRef Features) : TheTriple(TripleName) {
    InitializeAllTargetInfos();
    InitializeAllTargetMCs();
    InitializeAllAsmParsers();
    InitializeAllDisassemblers();
    InitializeAllTargetMCAs();
    std::string Error;
    TheTarget = TargetRegistry::lookupTarget(TheTriple, Error);
    if (!TheTarget)
      reportFatalUsageError(Twine(Error));
    Registers.reset(TheTarget->createMCRegInfo(TheTriple));
    AsmInfo.reset(TheTarget->createMCAsmInfo(*Registers, TheTriple, Options));
    Opcodes.reset(TheTarget->createMCInstrInfo());
    Subtarget.reset(TheTarget->createMCSubtargetInfo(TheTriple, Cpu, Features));
  }

  /// The register class of an operand, or -1. The raw field may be an index by hardware mode.
  int registerClass(const MCOperandInfo &Operand) const {
    return Opcodes->getOpRegClassID(Operand, Subtarget->getHwMode(MCSubtargetInfo::HwMode_RegInfo));
  }
};

/// The unread requests and unsent answers. They are in shared memory, so they outlive a crash.
class Channel {
  static constexpr size_t Capacity = 1 << 24;
  size_t Next, Filled, Unsent;
  char In[Capacity], Out[Capacity];

  void flush() {
    for (size_t Sent = 0; Sent < Unsent;) {
      ssize_t Count = ::write(STDOUT_FILENO, Out + Sent, Unsent - Sent);
      if (Count <= 0)
        close();
      Sent += Count;
    }
    Unsent = 0;
  }

  [[noreturn]] void close() {
    Closed = true;
    _exit(0);
  }

public:
  bool Closed;

  static Channel &create() {
    return *static_cast<Channel *>(mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  }

  /// Ends the process at the end of the input.
  StringRef receive() {
    for (;;) {
      if (auto *End = static_cast<char *>(memchr(In + Next, '\n', Filled - Next))) {
        StringRef Line(In + Next, End - In - Next);
        Next += Line.size() + 1;
        return Line;
      }
      flush();
      memmove(In, In + Next, Filled -= Next);
      Next = 0;
      ssize_t Count = ::read(STDIN_FILENO, In + Filled, Capacity - Filled);
      if (Count <= 0)
        close();
      Filled += Count;
    }
  }

  void send(StringRef Line) {
    if (Line.size() >= Capacity)
      abort();
    if (Unsent + Line.size() >= Capacity)
      flush();
    memcpy(Out + Unsent, Line.data(), Line.size());
    Unsent += Line.size();
    Out[Unsent++] = '\n';
  }
};

inline volatile sig_atomic_t TicksOnRequest;

/// Kills this process once one request has taken about a second. CPU time is counted, so that
/// the answers do not depend on how busy the machine is.
inline void watchForHangs() {
  signal(SIGVTALRM, [](int) {
    TicksOnRequest = TicksOnRequest + 1;
    if (TicksOnRequest > 4)
      _exit(1);
  });
  itimerval Tick = {{0, 250'000}, {0, 250'000}};
  setitimer(ITIMER_VIRTUAL, &Tick, nullptr);
}

/// Answers each line of standard input with one line: `Answer(StringRef Request, raw_ostream &)`
/// writes it, with no line break.
///
/// Requests are served by a fork. If one crashes or hangs, it is answered `!crash` and a new fork
/// goes on, in the state that the process had when it called this function.
template <typename Handler> int serve(Handler Answer) {
  Channel &Lines = Channel::create();
  rlimit NoCoreFiles = {0, 0};
  setrlimit(RLIMIT_CORE, &NoCoreFiles);
  for (;;) {
    pid_t Worker = fork();
    if (Worker < 0)
      return 1;
    if (Worker == 0)
      break;
    waitpid(Worker, nullptr, 0);
    if (Lines.Closed)
      return 0;
    Lines.send("!crash");
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  watchForHangs();
  std::string Text;
  raw_string_ostream Out(Text);
  for (;;) {
    StringRef Request = Lines.receive();
    TicksOnRequest = 0;
    Text.clear();
    Answer(Request, Out);
    Lines.send(Text);
  }
}

} // namespace probe
