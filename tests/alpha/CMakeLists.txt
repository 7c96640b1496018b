pipescope_test(alpha run alpha)
