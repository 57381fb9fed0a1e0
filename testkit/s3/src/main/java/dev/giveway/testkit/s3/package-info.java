/** A real S3 server for tests. */
@NullMarked
package dev.giveway.testkit.s3;

import org.jspecify.annotations.NullMarked;
