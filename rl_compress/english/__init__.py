"""All that is particular to English: word lists, rules, and repairs to the parser's trees."""
