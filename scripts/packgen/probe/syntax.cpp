// Asks LLVM's assembly parser, printer, encoder and decoder about single instructions.
// src/syntax/oracle.rs is the other end, and describes the requests and answers.

#include "common.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/AsmLexer.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using probe::Mc;

namespace {

constexpr char LineBreak = '\x1d', NextInstruction = '\x1e', NextField = '\x1f';

/// Keeps the instructions and drops the rest, as llvm-mca's streamer does.
struct Collector : MCStreamer {
  std::vector<MCInst> Instructions;

  explicit Collector(MCContext &Context) : MCStreamer(Context) {}
  void emitInstruction(const MCInst &Inst, const MCSubtargetInfo &) override {
    Instructions.push_back(Inst);
  }
  bool emitSymbolAttribute(MCSymbol *, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol *, uint64_t, Align) override {}
};

/// Opens the parser's list of errors, which is far quicker than having them printed.
struct ErrorList : MCAsmParser {
  static const auto &of(MCAsmParser &Parser) { return Parser.*&ErrorList::PendingErrors; }
};

/// A parser over a buffer that is refilled for each request.
class Session {
  static constexpr size_t Capacity = 1 << 12;
  Mc &Llvm;
  SourceMgr Sources;
  char *Buffer;
  std::unique_ptr<MCObjectFileInfo> ObjectInfo;
  std::unique_ptr<Collector> Streamer;
  formatted_raw_ostream Nowhere{nulls()};
  std::unique_ptr<MCAsmParser> Parser;
  std::unique_ptr<MCTargetAsmParser> TargetParser;

  void refuse(size_t Column, const Twine &Message) {
    if (Refusal.empty())
      Refusal = ("?" + Twine(Column) + " " + Message).str();
  }

  bool parseStatement() {
    AsmToken First = Parser->getTok();
    Parser->Lex();
    if (First.is(AsmToken::EndOfStatement))
      return false;
    std::string Name = First.getString().lower();
    ParseInstructionInfo Info;
    SmallVector<std::unique_ptr<MCParsedAsmOperand>, 8> Operands;
    unsigned Opcode;
    uint64_t ErrorInfo;
    return TargetParser->parseInstruction(Info, Name, First, Operands) ||
           Parser->hasPendingError() ||
           TargetParser->matchAndEmitInstruction(First.getLoc(), Opcode, Operands, *Streamer,
                                                 ErrorInfo, false);
  }

public:
  MCContext Context;
  std::unique_ptr<MCCodeEmitter> Encoder;
  std::unique_ptr<MCDisassembler> Decoder;
  std::string Refusal;

  Session(Mc &Llvm, MCInstPrinter &Printer, StringRef Program)
      : Llvm(Llvm), Context(Llvm.TheTriple, Llvm.AsmInfo.get(), Llvm.Registers.get(),
                            Llvm.Subtarget.get(), &Sources, &Llvm.Options) {
    auto Memory = WritableMemoryBuffer::getNewMemBuffer(Program.empty() ? Capacity : Program.size());
    Buffer = Memory->getBufferStart();
    std::replace_copy(Program.begin(), Program.end(), Buffer, LineBreak, '\n');
    Sources.AddNewSourceBuffer(std::move(Memory), SMLoc());
    auto Record = [](const SMDiagnostic &Message, void *Self) {
      if (Message.getKind() == SourceMgr::DK_Error)
        static_cast<Session *>(Self)->refuse(std::max(Message.getColumnNo(), 0), Message.getMessage());
    };
    Sources.setDiagHandler(Record, this);
    Context.setDiagnosticHandler([=](const SMDiagnostic &Message, auto &&...) { Record(Message, this); });
    ObjectInfo.reset(Llvm.TheTarget->createMCObjectFileInfo(Context, false));
    Context.setObjectFileInfo(ObjectInfo.get());
    Streamer = std::make_unique<Collector>(Context);
    Llvm.TheTarget->createAsmTargetStreamer(*Streamer, Nowhere, &Printer);
    Streamer->initSections(false, *Llvm.Subtarget);
    Parser.reset(createMCAsmParser(Sources, Context, *Streamer, *Llvm.AsmInfo));
    Parser->getLexer().setLexMasmIntegers(true);
    Encoder.reset(Llvm.TheTarget->createMCCodeEmitter(*Llvm.Opcodes, Context));
    Decoder.reset(Llvm.TheTarget->createMCDisassembler(*Llvm.Subtarget, Context));
  }

  std::vector<MCInst> &instructions() { return Streamer->Instructions; }

  /// As the directives have left them.
  const FeatureBitset &features() const { return TargetParser->getSTI().getFeatureBits(); }

  /// A target parser reads the features once, and remembers a `movprfx`.
  void forgetTargetParser() { TargetParser.reset(); }

  void prepare(bool Intel) {
    if (Llvm.TheTriple.isX86())
      Parser->setAssemblerDialect(Intel);
    if (TargetParser)
      return;
    TargetParser.reset(
        Llvm.TheTarget->createMCAsmParser(*Llvm.Subtarget, *Parser, *Llvm.Opcodes, Llvm.Options));
    Parser->setTargetParser(*TargetParser);
  }

  void runProgram() {
    if (Parser->Run(false, true))
      refuse(0, "refused");
  }

  void parseStatements(StringRef Text) {
    Text = Text.take_front(Capacity - 2);
    memcpy(Buffer, Text.data(), Text.size());
    memcpy(Buffer + Text.size(), "\n", 2);
    AsmLexer &Lexer = Parser->getLexer();
    Lexer.setBuffer(StringRef(Buffer, Text.size() + 1));
    Lexer.Lex();
    bool Failed = false;
    while (!Failed && Lexer.isNot(AsmToken::Eof))
      Failed = parseStatement();
    for (const auto &Error : ErrorList::of(*Parser))
      refuse(std::min<size_t>(Error.Loc.getPointer() - Buffer, Text.size()), Error.Msg);
    if (Failed)
      refuse(0, "refused");
    Parser->clearPendingErrors();
    while (Lexer.isNot(AsmToken::Eof))
      Lexer.Lex();
    if (!instructions().empty() &&
        Llvm.Opcodes->getName(instructions().back().getOpcode()).starts_with("MOVPRFX"))
      forgetTargetParser();
  }
};

class Oracle {
  /// A context never frees its expressions.
  static constexpr unsigned RequestsPerSession = 100'000;
  Mc Llvm;
  FeatureBitset StartFeatures;
  std::string Features;
  std::unique_ptr<MCInstPrinter> Printers[8];
  std::unique_ptr<Session> Shared;
  unsigned Requests = 0;

  /// Bit 0 of a style is the variant, bit 1 asks for hexadecimal, and bit 2 for no aliases.
  MCInstPrinter &printer(unsigned Style) {
    auto &Printer = Printers[Style];
    if (!Printer) {
      Printer.reset(Llvm.TheTarget->createMCInstPrinter(Llvm.TheTriple, Style & 1, *Llvm.AsmInfo,
                                                        *Llvm.Opcodes, *Llvm.Registers));
      Printer->setPrintImmHex(Style & 2);
      if (Style & 4)
        Printer->applyTargetSpecificCLOption("no-aliases");
    }
    return *Printer;
  }

  void selectFeatures(StringRef List) {
    if (List == Features)
      return;
    Features = List;
    MCSubtargetInfo &Subtarget = *Llvm.Subtarget;
    Subtarget.setFeatureBits(StartFeatures);
    for (StringRef Item : split(List, ',')) {
      FeatureBitset Bits = Subtarget.getFeatureBits();
      if (Item.consume_front("#")) {
        Bits = {};
        for (unsigned Bit = 0; Bit < 4 * Item.size(); ++Bit)
          if (hexDigitValue(Item[Bit / 4]) >> Bit % 4 & 1)
            Bits.set(Bit);
      } else if (Item.starts_with("=") || Item.starts_with("!")) {
        for (const SubtargetFeatureKV &Feature : Subtarget.getAllProcessorFeatures())
          if (Item.drop_front() == Feature.Key)
            Item[0] == '=' ? Bits.set(Feature.Value) : Bits.reset(Feature.Value);
      } else if (!Item.empty()) {
        Bits = Subtarget.ApplyFeatureFlag(Item);
      }
      Subtarget.setFeatureBits(Bits);
    }
    Shared->forgetTargetParser();
  }

  void decode(StringRef Hex) {
    std::string Bytes = fromHex(Hex);
    MCInst Inst;
    uint64_t Size;
    if (Shared->Decoder->getInstruction(Inst, Size, arrayRefFromStringRef(Bytes), 0, nulls()) ==
        MCDisassembler::Success)
      Shared->instructions().push_back(Inst);
    else
      Shared->Refusal = "?0 invalid encoding";
  }

  void build(StringRef Text) {
    MCInst &Inst = Shared->instructions().emplace_back();
    MCContext &Context = Shared->Context;
    for (StringRef Word : split(Text, ' ')) {
      int64_t Value = 0;
      Word.drop_front().getAsInteger(10, Value);
      switch (Word[0]) {
      case 'o': Inst.setOpcode(Value); break;
      case 'r': Inst.addOperand(MCOperand::createReg(Value)); break;
      case 'i': Inst.addOperand(MCOperand::createImm(Value)); break;
      case 'f': Inst.addOperand(MCOperand::createDFPImm(Value)); break;
      default:
        Inst.addOperand(MCOperand::createExpr(
            MCSymbolRefExpr::create(Context.getOrCreateSymbol("sym"), Context)));
      }
    }
  }

  void write(const MCInst &Inst, Session &From, StringRef Styles, bool Encode, raw_ostream &Out) {
    Out << Inst.getOpcode() << ' ' << Inst.getFlags();
    for (const MCOperand &Operand : Inst) {
      if (Operand.isReg())
        Out << " r" << Operand.getReg().id();
      else if (Operand.isImm())
        Out << " i" << Operand.getImm();
      else if (Operand.isDFPImm())
        Out << " f" << int64_t(Operand.getDFPImm());
      else
        Out << " e";
    }
    Out << NextField;
    if (Encode) {
      SmallString<16> Bytes;
      SmallVector<MCFixup> Fixups;
      From.Encoder->encodeInstruction(Inst, Bytes, Fixups, *Llvm.Subtarget);
      Out << toHex(Bytes);
    }
    for (char Style : Styles) {
      SmallString<128> Text;
      raw_svector_ostream Stream(Text);
      printer(Style - '0').printInst(&Inst, 0, "", *Llvm.Subtarget, Stream);
      // Given odd operands, a printer may read past its names and emit our separators.
      auto IsStray = [](char C) { return !isPrint(C) && C != '\t' && C != '\n'; };
      std::replace_if(Text.begin(), Text.end(), IsStray, '?');
      std::replace(Text.begin(), Text.end(), '\n', LineBreak);
      Out << NextField << Text.str().ltrim();
    }
  }

  void listOpcodes(raw_ostream &Out) {
    ListSeparator Comma(",");
    Out << '[';
    for (unsigned Opcode = 0; Opcode < Llvm.Opcodes->getNumOpcodes(); ++Opcode) {
      const MCInstrDesc &Desc = Llvm.Opcodes->get(Opcode);
      Out << Comma << '[' << toStringRef(Desc.isPseudo()) << ",[";
      for (auto [Index, Operand] : enumerate(Desc.operands())) {
        auto OrNull = [](int Value) { return Value < 0 ? "null" : itostr(Value); };
        Out << (Index ? ",[" : "[") << OrNull(Llvm.registerClass(Operand)) << ','
            << OrNull(Desc.getOperandConstraint(Index, MCOI::TIED_TO)) << ','
            << unsigned(Operand.OperandType) << ']';
      }
      Out << "]]";
    }
    Out << ']';
  }

  void listFeatures(raw_ostream &Out) {
    ListSeparator Comma(",");
    Out << '[';
    for (const SubtargetFeatureKV &Feature : Llvm.Subtarget->getAllProcessorFeatures())
      Out << Comma << "[\"" << Feature.Key << "\"," << Feature.Value << ']';
    Out << ']';
  }

  static void listBits(const FeatureBitset &Bits, raw_ostream &Out) {
    ListSeparator Comma(",");
    Out << '[';
    for (unsigned Bit = 0; Bit < Bits.size(); ++Bit)
      if (Bits[Bit])
        Out << Comma << Bit;
    Out << ']';
  }

public:
  Oracle(char **Arguments)
      : Llvm(Arguments[0], Arguments[1], Arguments[2]), StartFeatures(Llvm.Subtarget->getFeatureBits()) {
    Llvm.Options.MCNoWarn = true;
    // With no ABI named, the parser derives one, and aborts on extensions that exclude each other.
    if (Llvm.TheTriple.isRISCV())
      Llvm.Options.ABIName = Llvm.TheTriple.isRISCV64() ? "lp64" : "ilp32";
  }

  void answer(StringRef Request, raw_ostream &Out) {
    if (Request == "opcodes")
      return listOpcodes(Out);
    if (Request == "features")
      return listFeatures(Out);
    SmallVector<StringRef, 4> Fields;
    Request.split(Fields, NextField, 3);
    StringRef Verb = Fields[0], Styles = Fields[1], Payload = Fields[3];
    if (Requests++ % RequestsPerSession == 0)
      Shared = std::make_unique<Session>(Llvm, printer(0), "");
    selectFeatures(Fields[2]);

    std::unique_ptr<Session> Fresh;
    if (Verb[0] == 'a')
      Fresh = std::make_unique<Session>(Llvm, printer(0), (Payload + "\n").str());
    Session &Current = Fresh ? *Fresh : *Shared;
    Current.Refusal.clear();
    Current.instructions().clear();
    switch (Verb[0]) {
    case 'a': Current.prepare(Verb.contains('I')), Current.runProgram(); break;
    case 'p': Current.prepare(Verb.contains('I')), Current.parseStatements(Payload); break;
    case 'd': decode(Payload); break;
    default: build(Payload);
    }
    Out << Current.Refusal;
    if (!Current.Refusal.empty())
      return;
    if (Verb.contains('F'))
      return listBits(Current.features(), Out);
    for (auto [Index, Inst] : enumerate(Current.instructions())) {
      if (Index)
        Out << NextInstruction;
      write(Inst, Current, Styles, Verb.contains('E'), Out);
    }
  }
};

} // namespace

int main(int Count, char **Arguments) {
  if (Count != 4) {
    errs() << "usage: syntax TRIPLE CPU FEATURES\n";
    return 2;
  }
  Oracle Llvm(Arguments + 1);
  return probe::serve([&](StringRef Request, raw_ostream &Out) { Llvm.answer(Request, Out); });
}
