"""Small parts that several panels use. All of them show text as text, never as markup."""
