// A small out-of-order RISC-V core, for the guide in ../changing-a-model.md.

include "llvm/Target/TargetSchedule.td"

def Toy : SchedMachineModel {
  let IssueWidth = 3;
  let MicroOpBufferSize = 32;
  let CompleteModel = 0;
}

let SchedModel = Toy in {
  def ALU : ProcResource<2>;
  def Memory : ProcResource<1>;
  def Multiplier : ProcResource<1>;
  def Divider : ProcResource<1>;

  def Simple : SchedWriteRes<[ALU]>;
  def Load : SchedWriteRes<[Memory]> { let Latency = 3; }
  def Multiply : SchedWriteRes<[Multiplier]> { let Latency = 5; }

  def : InstRW<[Simple], (instregex "(C_)?(ADD|SUB|XOR)I?W?$", "BNE$")>;
  def : InstRW<[Load], (instregex "(C_)?L[DW]$")>;
  def : InstRW<[Multiply], (instrs MUL, MULH, MULW)>;
}
