package dev.giveway.testkit.stock;

import java.util.List;

/**
 * The answer to a {@link Request}.
 *
 * @param error a stack trace, or the empty text
 */
record Reply(int id, List<String> rows, String error) {}
