#include "targets/alpha/stand_ins.h"

namespace pipescope::alpha {

std::string_view stand_in_source() {
  return R"(
.set noat
.macro function name
  .section .text.\name, "ax", @progbits
  .align 4
  .globl \name
  .type \name, @function
\name:
.endm

function memcpy
  mov $16, $0
  beq $18, 2f
1:
  ldbu $1, 0($17)
  subq $18, 1, $18
  lda $17, 1($17)
  stb $1, 0($16)
  lda $16, 1($16)
  bne $18, 1b
2:
  ret

function memset
  mov $16, $0
  beq $18, 2f
1:
  stb $17, 0($16)
  subq $18, 1, $18
  lda $16, 1($16)
  bne $18, 1b
2:
  ret

# The Alpha has no integer division. These take $24 and $25, give $27, return through $23, and may change only $28.
.macro division name, bits, signed, remainder
function \name
  lda $30, -48($30)
  .irp n, 0, 1, 2, 3, 4
  stq $\n, 8*\n($30)
  .endr
  .if \bits == 64
  mov $24, $0
  mov $25, $1
  .elseif \signed
  addl $24, 0, $0
  addl $25, 0, $1
  .else
  zapnot $24, 15, $0
  zapnot $25, 15, $1
  .endif
  .if \signed
  mov $0, $4                      # has the sign of the result
  .if !\remainder
  xor $0, $1, $4
  .endif
  negq $0, $28
  cmovlt $0, $28, $0
  negq $1, $28
  cmovlt $1, $28, $1
  .endif
  clr $27
  lda $2, 64($31)
1:                                # shifts the dividend out of $0 into $27, and the quotient in
  srl $27, 63, $3
  srl $0, 63, $28
  addq $27, $27, $27
  bis $27, $28, $27
  cmpule $1, $27, $28
  bis $3, $28, $3
  subq $27, $1, $28
  cmovne $3, $28, $27
  addq $0, $0, $0
  bis $0, $3, $0
  subq $2, 1, $2
  bne $2, 1b
  .if !\remainder
  mov $0, $27
  .endif
  .if \signed
  negq $27, $28
  cmovlt $4, $28, $27
  .endif
  .if \bits == 32
  addl $27, 0, $27
  .endif
  .irp n, 0, 1, 2, 3, 4
  ldq $\n, 8*\n($30)
  .endr
  lda $30, 48($30)
  ret $31, ($23), 1
.endm

division __divqu, 64, 0, 0
division __remqu, 64, 0, 1
division __divq, 64, 1, 0
division __remq, 64, 1, 1
division __divlu, 32, 0, 0
division __remlu, 32, 0, 1
division __divl, 32, 1, 0
division __reml, 32, 1, 1
)";
}

}  // namespace pipescope::alpha
