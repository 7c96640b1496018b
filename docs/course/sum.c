double one(const double* x, long n) {
  double sum = 0;
  for (long i = 0; i < n; ++i) sum += x[i];
  return sum;
}

double unrolled(const double* x, long n) {
  double sum = 0;
  for (long i = 0; i < n; i += 4) sum = sum + x[i] + x[i + 1] + x[i + 2] + x[i + 3];
  return sum;
}

double four(const double* x, long n) {
  double a = 0, b = 0, c = 0, d = 0;
  for (long i = 0; i < n; i += 4) {
    a += x[i];
    b += x[i + 1];
    c += x[i + 2];
    d += x[i + 3];
  }
  return (a + b) + (c + d);
}
