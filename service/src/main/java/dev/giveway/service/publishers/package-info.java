/** How to add a type of publisher, or give a server one that is made in code. */
@NullMarked
package dev.giveway.service.publishers;

import org.jspecify.annotations.NullMarked;
