import ipaddr from 'ipaddr.js';

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
/** Azure's platform address is routed like a public one, but serves each machine its own configuration. */
const PLATFORM_ADDRESS = '168.63.129.16';

/** Every form that wraps an IPv4 address in IPv6 (mapped, NAT64, 6to4, Teredo) is refused with the private ranges. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address.range() !== 'unicast') return false;
  return address instanceof ipaddr.IPv6 ? address.match(GLOBAL_UNICAST) : address.toString() !== PLATFORM_ADDRESS;
}
