/** The read-only web page, with metrics and a health check. */
@NullMarked
package dev.giveway.service.web;

import org.jspecify.annotations.NullMarked;
