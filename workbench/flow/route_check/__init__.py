"""Works out, from the definitions alone, which watermarks can reach where."""
