# Stand-ins for the C library: plain SSE2 code that runs on every model and gives the same result on every
# machine. Each has a section of its own, so only what a kernel refers to is linked.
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

# The ends are loaded first and stored last, so that short and overlapping copies need no byte loop.
function memcpy, memmove, __memcpy_chk, __memmove_chk
  mov rax, rdi
.Lcopy:
  cmp rdx, 16
  jb .Lcopy_short
  movups xmm0, [rsi]
  movups xmm1, [rsi+rdx-16]
  cmp rdx, 32
  jbe .Lcopy_ends
  mov rcx, rdi
  sub rcx, rsi
  cmp rcx, rdx
  jb .Lcopy_backward
  mov ecx, edi
  not ecx
  and ecx, 15
  inc ecx
  lea r8, [rdx-16]
1:
  movups xmm2, [rsi+rcx]
  movaps [rdi+rcx], xmm2
  add rcx, 16
  cmp rcx, r8
  jb 1b
.Lcopy_ends:
  movups [rdi], xmm0
  movups [rdi+rdx-16], xmm1
  ret
.Lcopy_backward:
  lea rcx, [rdx-32]
1:
  movups xmm2, [rsi+rcx]
  movups [rdi+rcx], xmm2
  sub rcx, 16
  ja 1b
  jmp .Lcopy_ends
.Lcopy_short:
  cmp edx, 8
  jb 1f
  mov rcx, [rsi]
  mov rsi, [rsi+rdx-8]
  mov [rdi], rcx
  mov [rdi+rdx-8], rsi
  ret
1:
  cmp edx, 4
  jb 2f
  mov ecx, [rsi]
  mov esi, [rsi+rdx-4]
  mov [rdi], ecx
  mov [rdi+rdx-4], esi
  ret
2:
  cmp edx, 1
  jb 4f
  movzx ecx, byte ptr [rsi]
  je 3f
  movzx esi, word ptr [rsi+rdx-2]
  mov [rdi+rdx-2], si
3:
  mov [rdi], cl
4:
  ret

function mempcpy, __mempcpy_chk
  lea rax, [rdi+rdx]
  jmp .Lcopy

function memset, __memset_chk
  mov rax, rdi
  cmp rdx, 16
  jb 2f
  movd xmm0, esi
  punpcklbw xmm0, xmm0
  punpcklwd xmm0, xmm0
  pshufd xmm0, xmm0, 0
  lea rdx, [rdi+rdx-16]
  movups [rdi], xmm0
  movups [rdx], xmm0
  and rdi, -16
  add rdi, 16
  cmp rdi, rdx
  jae 4f
1:
  movaps [rdi], xmm0
  add rdi, 16
  cmp rdi, rdx
  jb 1b
  ret
2:
  test edx, edx
  jz 4f
3:
  mov [rdi+rdx-1], sil
  dec edx
  jnz 3b
4:
  ret

function bzero, explicit_bzero, __explicit_bzero_chk
  mov rdx, rsi
  xor esi, esi
  jmp memset

function memcmp, bcmp, __memcmpeq
  xor ecx, ecx
  jmp 2f
1:
  mov rax, [rdi+rcx]
  cmp rax, [rsi+rcx]
  jne 3f
  mov rcx, r8
2:
  lea r8, [rcx+8]
  cmp r8, rdx
  jbe 1b
3:
  xor eax, eax
  cmp rcx, rdx
  je 4f
  movzx eax, byte ptr [rdi+rcx]
  movzx r8d, byte ptr [rsi+rcx]
  inc rcx
  sub eax, r8d
  jz 3b
4:
  ret

function memchr
  mov rax, rdi
  add rdx, rdi
  jmp 2f
1:
  cmp [rax], sil
  je 3f
  inc rax
2:
  cmp rax, rdx
  jne 1b
  xor eax, eax
3:
  ret

function strlen
  mov rax, -1
1:
  inc rax
  cmp byte ptr [rdi+rax], 0
  jne 1b
  ret

function strcmp
  mov rdx, -1
  jmp strncmp

function strncmp
  xor eax, eax
  sub rdx, 1
  jb 1f
  movzx eax, byte ptr [rdi]
  movzx ecx, byte ptr [rsi]
  inc rdi
  inc rsi
  sub eax, ecx
  jnz 1f
  test ecx, ecx
  jnz strncmp
1:
  ret

function strchr
  lea rax, [rdi-1]
1:
  inc rax
  movzx ecx, byte ptr [rax]
  cmp cl, sil
  je 2f
  test ecx, ecx
  jnz 1b
  xor eax, eax
2:
  ret

function strcpy, __strcpy_chk
  mov rax, rdi
  xor ecx, ecx
1:
  movzx edx, byte ptr [rsi+rcx]
  mov [rdi+rcx], dl
  inc rcx
  test edx, edx
  jnz 1b
  ret

# Blocks are powers of two, with a free list for each size, so a kernel that frees what it takes reuses it.
# The two words before an allocation hold the start of its block and the logarithm of the block's size.
.set kHeapBytes, 16 << 20
.section .bss.heap, "aw", @nobits
  .p2align 6
.Lfree_lists: .zero 64 * 8
.Lheap_used: .zero 64
.Lheap: .zero kHeapBytes

function malloc, _Znwm, _Znam
  mov rsi, rdi
  mov edi, 16
  jmp aligned_alloc

function aligned_alloc, memalign
  cmp rsi, kHeapBytes
  ja 3f
  lea rcx, [rsi+rdi+15]
  bsr rcx, rcx
  inc ecx
  lea r8, [rip+.Lfree_lists]
  mov rdx, [r8+rcx*8]
  test rdx, rdx
  jz 2f
  mov rax, [rdx]
  mov [r8+rcx*8], rax
1:
  lea rax, [rdx+rdi+15]
  neg rdi
  and rax, rdi
  mov [rax-16], rdx
  mov [rax-8], rcx
  ret
2:
  mov rdx, [rip+.Lheap_used]
  mov eax, 1
  shl rax, cl
  add rax, rdx
  cmp rax, kHeapBytes
  ja 3f
  mov [rip+.Lheap_used], rax
  lea rax, [rip+.Lheap]
  add rdx, rax
  jmp 1b
3:
  xor eax, eax
  ret

function posix_memalign
  push rdi
  mov rdi, rsi
  mov rsi, rdx
  call aligned_alloc
  pop rdi
  mov [rdi], rax
  cmp rax, 1
  sbb eax, eax
  and eax, 12  # ENOMEM
  ret

function free, _ZdlPv, _ZdlPvm, _ZdaPv, _ZdaPvm
  test rdi, rdi
  jz 1f
  mov rdx, [rdi-16]
  mov rcx, [rdi-8]
  lea r8, [rip+.Lfree_lists]
  mov rax, [r8+rcx*8]
  mov [rdx], rax
  mov [r8+rcx*8], rdx
1:
  ret

function calloc
  imul rdi, rsi
  push rdi
  call malloc
  pop rsi
  mov rdi, rax
  test rax, rax
  jnz bzero
  ret

function realloc
  xchg rdi, rsi
  test rsi, rsi
  jz malloc
  push rsi
  push rdi
  call malloc
  pop rdx
  pop rsi
  test rax, rax
  jz 1f
  mov ecx, [rsi-8]
  mov edi, 1
  shl rdi, cl
  add rdi, [rsi-16]
  sub rdi, rsi
  cmp rdx, rdi
  cmova rdx, rdi
  push rax
  push rsi
  mov rdi, rax
  call memcpy
  pop rdi
  call free
  pop rax
1:
  ret

# There is no environment, no exit, no std::cout and no other thread.
function getenv, secure_getenv
  xor eax, eax
  ret

# "Random" bytes that are the same in every run, so that a library can seed itself.
function getrandom
  mov rax, rsi
.Lrandom:
  mov rdx, [rip + .Lrandom_state]
  movabs r8, 6364136223846793005
  test rsi, rsi
  jz 2f
1:
  imul rdx, r8
  inc rdx
  mov rcx, rdx
  shr rcx, 56
  mov [rdi], cl
  inc rdi
  dec rsi
  jnz 1b
2:
  mov [rip + .Lrandom_state], rdx
  ret

function getentropy, arc4random_buf
  xor eax, eax
  jmp .Lrandom

function arc4random
  push 0
  mov rdi, rsp
  mov esi, 4
  call .Lrandom
  pop rax
  ret

.section .data.random_state, "aw", @progbits
.p2align 3
.Lrandom_state: .quad 1

function getpid
  mov eax, 1
  ret

function atexit, __cxa_atexit, _ZNSt8ios_base4InitC1Ev, _ZNSt8ios_base4InitD1Ev
  xor eax, eax
  ret

function pthread_mutex_lock, pthread_mutex_unlock, pthread_mutex_init, pthread_mutex_destroy
  xor eax, eax
  ret

function pthread_rwlock_rdlock, pthread_rwlock_wrlock, pthread_rwlock_unlock, pthread_rwlock_init
  xor eax, eax
  ret

function pthread_once
  cmp dword ptr [rdi], 0
  jne 1f
  mov dword ptr [rdi], 2
  push rax
  call rsi
  pop rax
1:
  xor eax, eax
  ret

function __cxa_guard_acquire
  movzx eax, byte ptr [rdi]
  xor eax, 1
  ret

function __cxa_guard_release
  mov byte ptr [rdi], 1
  ret

.section .data.single_threaded, "aw", @progbits
  .globl __libc_single_threaded
__libc_single_threaded: .byte 1

# The linker puts the address of the C library's errno here, if that is linked.
function __errno_location
  mov rax, [rip+__pipescope_errno_address]
  ret
.section .data.errno, "aw", @progbits
  .p2align 3
  .globl __pipescope_errno_address
__pipescope_errno_address: .quad .Lerrno
.section .bss.errno, "aw", @nobits
  .p2align 3
.Lerrno: .zero 8
  .globl __dso_handle
__dso_handle: .zero 8

# The linker gives each module the address of its thread-local data in place of a number.
function __tls_get_addr
  mov rax, [rdi]
  add rax, [rdi+8]
  ret

function __pipescope_tls_descriptor
  mov rax, [rax+8]
  ret

# The first call of an indirect function: asks the resolver in r10, stores its answer at r11 and goes there.
function __pipescope_resolve
  .irp reg, rax, rdi, rsi, rdx, rcx, r8, r9, r11
    push \reg
  .endr
  sub rsp, 8 * 16 + 8
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movups [rsp+16*\i], xmm\i
  .endr
  call r10
  mov r10, rax
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movups xmm\i, [rsp+16*\i]
  .endr
  add rsp, 8 * 16 + 8
  .irp reg, r11, r9, r8, rcx, rdx, rsi, rdi, rax
    pop \reg
  .endr
  mov [r11], r10
  jmp r10
