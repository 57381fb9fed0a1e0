/** The JSON of jobs, attempts and queues, which the command line and the web page share. */
@NullMarked
package dev.giveway.service.internal.json;

import org.jspecify.annotations.NullMarked;
