# Stand-ins for the C library in 32-bit code. They use nothing that a Pentium III lacks.
.intel_syntax noprefix

.macro function name, aliases:vararg
  .section .text.\name, "ax", @progbits
  .p2align 4
  .irp each, \name, \aliases
    .ifnb \each
      .globl \each
      .type \each, @function
      \each:
    .endif
  .endr
.endm

function memcpy, memmove, __memcpy_chk, __memmove_chk
  push esi
  push edi
  mov edi, [esp+12]
  mov esi, [esp+16]
  mov ecx, [esp+20]
  mov eax, edi
  sub eax, esi
  cmp eax, ecx
  jb 3f
1:
  cmp ecx, 4
  jb 2f
  mov eax, [esi]
  mov [edi], eax
  add esi, 4
  add edi, 4
  sub ecx, 4
  jmp 1b
2:
  sub ecx, 1
  jb 4f
  movzx eax, byte ptr [esi]
  mov [edi], al
  inc esi
  inc edi
  jmp 2b
3:                              # the destination starts within the source
  movzx eax, byte ptr [esi+ecx-1]
  mov [edi+ecx-1], al
  sub ecx, 1
  jnz 3b
4:
  mov eax, [esp+12]
  pop edi
  pop esi
  ret

function memset, __memset_chk
  mov edx, [esp+4]
  movzx eax, byte ptr [esp+8]
  imul eax, 0x01010101
  mov ecx, [esp+12]
1:
  cmp ecx, 4
  jb 2f
  sub ecx, 4
  mov [edx+ecx], eax
  jmp 1b
2:
  sub ecx, 1
  jb 3f
  mov [edx+ecx], al
  jmp 2b
3:
  mov eax, edx
  ret

function memcmp, bcmp
  push esi
  push edi
  mov esi, [esp+12]
  mov edi, [esp+16]
  xor ecx, ecx
  xor eax, eax
1:
  cmp ecx, [esp+20]
  je 2f
  movzx eax, byte ptr [esi+ecx]
  movzx edx, byte ptr [edi+ecx]
  inc ecx
  sub eax, edx
  jz 1b
2:
  pop edi
  pop esi
  ret

function strlen
  mov edx, [esp+4]
  or eax, -1
1:
  inc eax
  cmp byte ptr [edx+eax], 0
  jne 1b
  ret

function getenv, secure_getenv
  xor eax, eax
  ret
