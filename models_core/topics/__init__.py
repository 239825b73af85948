"""Topic models on one collapsed Gibbs sampler: LDA, TUNE and joint transition topics."""
