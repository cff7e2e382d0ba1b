import * as z from 'zod';

// Zod probes for `eval` as it builds its first schema, which the page's CSP would report as a violation.
z.config({ jitless: true });
