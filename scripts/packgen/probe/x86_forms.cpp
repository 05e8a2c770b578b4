// Lists the candidates that LLVM's x86 parser tries for each mnemonic, in its order. No interface
// gives them out, so they are read from the parser's object file in the static library.

#include "common.h"

#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace {

ExitOnError Check("x86_forms: ");

/// A row as LLVM 22 lays it out. All but the first two fields are numbers with no stated meaning.
struct Row {
  uint16_t Mnemonic, Opcode, Layout;
  uint8_t Modes, Classes[9];
};

StringRef contentsOf(const object::ELFObjectFileBase &Object, StringRef Name) {
  for (const object::ELFSymbolRef &Symbol : Object.symbols())
    if (Check(Symbol.getName()) == Name)
      return Check(Check(Symbol.getSection())->getContents())
          .substr(Check(Symbol.getValue()), Symbol.getSize());
  reportFatalUsageError("the parser has no symbol " + Name);
}

json::Array rows(StringRef Table, StringRef Mnemonics) {
  json::Array Rows;
  for (; Table.size() >= sizeof(Row); Table = Table.drop_front(sizeof(Row))) {
    Row Next;
    memcpy(&Next, Table.data(), sizeof(Row));
    // A mnemonic follows its length.
    StringRef Mnemonic = Mnemonics.substr(Next.Mnemonic + 1, Mnemonics[Next.Mnemonic]);
    auto Classes = ArrayRef(Next.Classes).take_while([](uint8_t Class) { return Class != 0; });
    Rows.push_back(json::Array{Mnemonic, Next.Opcode, Next.Layout, Next.Modes, json::Array(Classes)});
  }
  return Rows;
}

} // namespace

int main(int Count, char **Arguments) {
  if (Count != 2) {
    errs() << "usage: x86_forms libLLVMX86AsmParser.a\n";
    return 2;
  }
  auto File = Check(object::createBinary(Arguments[1]));
  Error Unreadable = Error::success();
  auto Member = cast<object::Archive>(File.getBinary())->child_begin(Unreadable);
  Check(std::move(Unreadable));
  auto Binary = Check(Member->getAsBinary());
  auto &Parser = *cast<object::ELFObjectFileBase>(Binary.get());
  StringRef Mnemonics = contentsOf(Parser, "_ZL13MnemonicTable");

  probe::Mc Llvm("x86_64", "", "");
  json::Array Flags;
  for (unsigned Opcode = 0; Opcode < Llvm.Opcodes->getNumOpcodes(); ++Opcode)
    Flags.push_back(Llvm.Opcodes->get(Opcode).TSFlags);
  json::Value Listing = json::Object{
      {"rows", json::Array{rows(contentsOf(Parser, "_ZL11MatchTable0"), Mnemonics),
                           rows(contentsOf(Parser, "_ZL11MatchTable1"), Mnemonics)}},
      {"flags", std::move(Flags)}};
  return probe::serve([&](StringRef, raw_ostream &Out) { Out << Listing; });
}
