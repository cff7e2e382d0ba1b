/** `.invalid` never resolves (RFC 6761), so nothing but the demo can answer here. */
export const DEMO_ORIGIN = 'https://demo.toolwright.invalid';

export const DEMO_KEY = 'light-the-lamp';
