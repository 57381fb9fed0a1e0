/** An open table's collaborators, and the operations that its Hudi features allow. */
@NullMarked
package dev.giveway.internal.table;

import org.jspecify.annotations.NullMarked;
