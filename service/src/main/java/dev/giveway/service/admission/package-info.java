/** The two queues that limit how many attempts run at once. */
@NullMarked
package dev.giveway.service.admission;

import org.jspecify.annotations.NullMarked;
