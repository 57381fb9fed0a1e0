/** The table lock. It keeps processes from wasting work; the journal keeps them safe. */
@NullMarked
package dev.giveway.lock;

import org.jspecify.annotations.NullMarked;
