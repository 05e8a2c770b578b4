# SystemZ, read through llvm-mc.
---
# Some instructions must begin a group, end it or have it to themselves.
name: dispatch-groups
triple: s390x-linux-gnu
cpu: [z13, z16]
iterations: 10
views: [summary, instruction-info, dispatch-stats, timeline]
flags: [-timeline-max-iterations=3]
asm: |
  agr %r1, %r2
  mlgr %r4, %r3
  lg %r6, 0(%r7)
  lmg %r8, %r10, 0(%r15)
  ahi %r11, 1
---
# The divider's buffer has one entry, so it issues in order.
name: blocking-divider
triple: s390x-linux-gnu
cpu: z14
iterations: 6
views: [summary, dispatch-stats, scheduler-stats, resource-pressure, timeline]
expect:
  total_cycles: 184
asm: |
  ddbr %f0, %f2
  sqdbr %f4, %f6
  adbr %f8, %f10
