# Two lanes of a hash, written one after the other through the same register.
.intel_syntax noprefix
    mov rax, [rsi]          # first lane
    imul rax, rbx
    add r8, rax
    mov rax, [rsi + 8]      # second lane
    imul rax, rbx
    add r9, rax
