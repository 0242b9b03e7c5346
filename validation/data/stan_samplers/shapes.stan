parameters { real mu; vector[2] b; }
model { mu ~ normal(0, 1); b ~ normal(mu, 1); }
generated quantities {
  complex z = to_complex(mu, b[1]);
  complex_vector[2] w = to_complex(b, 2 * b);
  tuple(real, array[2] real) t = (mu, {b[1], b[2]});
  array[2] tuple(real, vector[1]) u = {(mu, [b[1]]'), (-mu, [b[2]]')};
}
