"""Plain text: tokens, cleaning, spelling, clauses and WordNet. It loads no network."""
