# Serpent's key mixing, loads, stores and outer loop in 32-bit code. General registers leave none for the subkeys,
# which are therefore copied to the stack.
.macro add_key round, x0, x1, x2, x3
    .set key_offset, \round*4*KEY_WORD
    .irp word, \x0, \x1, \x2, \x3
    .if KEY_WORD == 4
    mix \word, [esp+key_offset]
    .else
    mix \word, [edx+key_offset]
    .endif
    .set key_offset, key_offset + KEY_WORD
    .endr
.endm

.macro load_pair low, high, offset
    movq \low, [esi + \offset]
    movq \high, \low
    punpckldq \low, [esi + \offset + 16]
    punpckhdq \high, [esi + \offset + 16]
.endm

.macro store_pair low, high, offset, t
    movq \t, \low
    punpckldq \low, \high
    punpckhdq \t, \high
    movq [edi + \offset], \low
    movq [edi + \offset + 16], \t
.endm

.macro move_words op, pointer, size, x0, x1, x2, x3, is_store
    .set word_offset, 0
    .irp word, \x0, \x1, \x2, \x3
    .if \is_store
    \op [\pointer + word_offset], \word
    .else
    \op \word, [\pointer + word_offset]
    .endif
    .set word_offset, word_offset + \size
    .endr
.endm

.macro load_block block, x0, x1, x2, x3, t, u
    .if KEY_WORD == 4
    mov \t, [esp + PLAINTEXT]
    move_words mov, \t, 4, \x0, \x1, \x2, \x3, 0
    .elseif KEY_WORD == 8
    mov esi, [esp + PLAINTEXT]
    load_pair \x0, \x1, 0
    load_pair \x2, \x3, 8
    .else
    mov esi, [esp + PLAINTEXT]
    move_words movdqa, esi, 16, \x0, \x1, \t, \x3, 0
    transpose \x0, \x1, \t, \x3, \x2, \u
    .endif
.endm

.macro store_block block, x0, x1, x2, x3, t, u
    .if KEY_WORD == 4
    mov \t, [esp + CIPHERTEXT]
    move_words mov, \t, 4, \x0, \x1, \x2, \x3, 1
    .elseif KEY_WORD == 8
    mov edi, [esp + CIPHERTEXT]
    store_pair \x0, \x1, 0, \t
    store_pair \x2, \x3, 8, \u
    .else
    mov edi, [esp + CIPHERTEXT]
    transpose \x0, \x1, \x2, \x3, \t, \u
    move_words movdqa, edi, 16, \x0, \x1, \t, \x3, 1
    .endif
.endm

# `ones` is the vector register that the S-boxes leave free, and that `not` needs.
.macro serpent_function name, ones
    .if KEY_WORD == 4
begin_function \name, 528
    copy_subkeys 132, 0
    .else
begin_function \name
    mov edx, [esp + SUBKEYS]
    pcmpeqd \ones, \ones
    .endif
    .p2align 4
.Lblocks:
    encrypt
    next_blocks .Lblocks, KEY_WORD/4
    .if KEY_WORD == 8
    emms
    .endif
end_function \name
.endm
