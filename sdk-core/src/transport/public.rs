//! Keeping a fetch on the public internet.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

/// IANA's special-purpose blocks. Of IPv6 only `2000::/3` is public at all.
const RESERVED: [&str; 18] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

pub(super) const NOT_PUBLIC: &str = "its host has a private or reserved address";

/// Whether an address is on the public internet.
pub(super) fn is_public(address: IpAddr) -> bool {
    let is_in = |block: &str| block.parse::<IpNet>().is_ok_and(|block| block.contains(&address));
    (address.is_ipv4() || is_in("2000::/3")) && !RESERVED.into_iter().any(is_in)
}

/// Checks the very addresses that are then connected to, so a second DNS answer changes nothing.
pub(super) struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            Ok(Box::new(only_public(found)?.into_iter()) as Addrs)
        })
    }
}

fn only_public(addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, &'static str> {
    addresses.iter().all(|address| is_public(address.ip())).then_some(addresses).ok_or(NOT_PUBLIC)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_and_reserved_addresses_are_not_public() {
        assert!(RESERVED.iter().all(|block| block.parse::<IpNet>().is_ok()));
        let public = "11.0.0.1 100.128.0.1 172.32.0.1 223.255.255.1 2a00::1 2001:200::1";
        let other = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.255.255 192.168.0.1
            198.19.0.1 203.0.113.9 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1
            fc00::1 fe80::1 ff02::1 2001::1 2001:db8::1 2002:a00:1::";
        for (addresses, expected) in [(public, true), (other, false)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn one_private_address_spoils_a_name() {
        let [public, private] = ["11.0.0.1:0", "10.0.0.1:0"].map(|it| it.parse().unwrap());
        assert!(only_public(vec![public]).is_ok() && only_public(vec![public, private]).is_err());
    }
}
