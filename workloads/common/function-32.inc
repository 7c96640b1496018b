# A cdecl function of (plaintext, ciphertext, subkeys, blocks) that may use every general register, with `frame`
# bytes of stack. Its arguments stay on the stack, where it may change them.
.macro begin_function name, frame=0
    .text
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .irp register, ebx, ebp, esi, edi
    push \register
    .endr
    sub esp, \frame
    .set frame_bytes, \frame
    .set PLAINTEXT, \frame + 20
    .set CIPHERTEXT, \frame + 24
    .set SUBKEYS, \frame + 28
    .set BLOCKS, \frame + 32
.endm

# Goes back to `label` while there are blocks left.
.macro next_blocks label, batch
    add dword ptr [esp + PLAINTEXT], 16*\batch
    add dword ptr [esp + CIPHERTEXT], 16*\batch
    sub dword ptr [esp + BLOCKS], \batch
    ja \label
.endm

.macro end_function name
    add esp, frame_bytes
    .irp register, edi, esi, ebp, ebx
    pop \register
    .endr
    ret
    .size \name, . - \name
.endm

# Copies so many words of the subkeys to the frame, from `offset` on, so that no register has to point at them.
.macro copy_subkeys words, offset
    mov esi, [esp + SUBKEYS]
    mov ecx, \words
1:  mov eax, [esi + ecx*4 - 4]
    mov [esp + ecx*4 + \offset - 4], eax
    sub ecx, 1
    jnz 1b
.endm
