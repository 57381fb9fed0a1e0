/** Tables on Amazon S3 and on S3-compatible stores. */
@NullMarked
package dev.giveway.s3;

import org.jspecify.annotations.NullMarked;
