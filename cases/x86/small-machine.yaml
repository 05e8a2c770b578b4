# The model of the cases in own-models.yaml: each opcode shows one kind of resource.
architecture: x86
issue_width: 8
micro_op_buffer_size: 32
resources:
  Shared: {units: 1, buffer_size: -1}
  Unbuffered: {units: 1, buffer_size: 0}
  InOrder: {units: 1, buffer_size: 1}
  Queued: {units: 1, buffer_size: 2}
  A: {units: 1}
  B: {units: 1}
  C: {units: 1}
  AB: {members: [A, B]}
  BC: {members: [B, C]}
  Left: {units: 1}
  Right: {units: 1}
  UnbufferedPair: {members: [Left, Right], buffer_size: 0}
  Twins: {units: 2}
  Single: {units: 1}
  Other: {units: 1}
  TwinsOrSingle: {members: [Twins, Single]}
  TwinsOrOther: {members: [Twins, Other]}
classes:
  Slow: {micro_ops: 1, latency: 6}
  UsesShared: {micro_ops: 1, latency: 1, resources: {Shared: 2}}
  UsesUnbuffered: {micro_ops: 1, latency: 1, resources: {Unbuffered: 2}}
  UsesInOrder: {micro_ops: 1, latency: 1, resources: {InOrder: 2}}
  UsesQueued: {micro_ops: 1, latency: 1, resources: {Queued: 2}}
  UsesA: {micro_ops: 1, latency: 1, resources: {A: 3}}
  UsesC: {micro_ops: 1, latency: 1, resources: {C: 3}}
  UsesAB: {micro_ops: 1, latency: 1, resources: {AB: 1}}
  UsesBothGroups: {micro_ops: 1, latency: 1, resources: {AB: 1, BC: 1}}
  ReservesAB: {micro_ops: 1, latency: 1, resources: {A: 1, B: 1, AB: 3}}
  UsesUnbufferedPair: {micro_ops: 1, latency: 1, resources: {UnbufferedPair: 3}}
  UsesLoneUnits: {micro_ops: 1, latency: 1, resources: {Single: 4, Other: 4}}
  UsesTwin: {micro_ops: 1, latency: 1, resources: {Twins: 2}}
  UsesTwinGroups: {micro_ops: 1, latency: 1, resources: {TwinsOrSingle: 1, TwinsOrOther: 1}}
opcodes:
  - {names: [IMUL64rr], class: Slow}
  - {names: [NOT64r], class: UsesShared}
  - {names: [NEG64r], class: UsesUnbuffered}
  - {names: [INC64r], class: UsesInOrder}
  - {names: [DEC64r], class: UsesQueued}
  - {names: [ADD64rr], class: UsesA}
  - {names: [SUB64rr], class: UsesC}
  - {names: [AND64rr], class: UsesAB}
  - {names: [OR64rr], class: UsesBothGroups}
  - {names: [XOR64rr], class: ReservesAB}
  - {names: [BSWAP64r], class: UsesUnbufferedPair}
  - {names: [CMP64rr], class: UsesLoneUnits}
  - {names: [TEST64rr], class: UsesTwin}
  - {names: [MOV64rr], class: UsesTwinGroups}
