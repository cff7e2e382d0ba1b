/** The version in package.json, which a bundled server cannot read. A test keeps the two equal. */
export const VERSION = '0.1.0';
