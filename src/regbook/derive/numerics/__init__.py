"""High-precision evaluation of terms on seeded random instances."""
